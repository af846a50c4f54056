// A play.core program, with a colour in each cell.
const RAMP = ' .:-=+*#%@';
const INKS = ['navy', 'teal', 'orange', 'crimson'];

export function main({ x, y }, { time }) {
  const level = (2 + Math.sin(x / 9 + time / 500) + Math.cos(Math.hypot(x, 2 * y) / 7 - time / 700)) / 4.01;
  return { char: RAMP[Math.floor(level * RAMP.length)], color: INKS[Math.floor(level * INKS.length)] };
}
