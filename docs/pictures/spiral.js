// A play.core program: one call for each character.
export const settings = { backgroundColor: '#0f121f', fontWeight: 'bold' };

const RAMP = ' .:-=+*#%@';
const INKS = ['#3b4cca', '#2f8fe0', '#2fd0c8', '#a8f080', '#ffe66b'];

export function main(cell, context) {
  const x = (cell.x - (context.cols - 1) / 2) * context.metrics.aspect;
  const y = cell.y - (context.rows - 1) / 2;
  const turn = (Math.PI * context.time) / 1500;
  const height = 0.5 + 0.499 * Math.sin(0.8 * Math.hypot(x, y) + 2 * Math.atan2(y, x) - turn);
  return { char: RAMP[Math.floor(height * RAMP.length)], color: INKS[Math.floor(height * INKS.length)] };
}
