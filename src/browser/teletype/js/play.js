// Runs a play.core program: `boot` once, then `pre`, `main` for each cell, and `post` for each frame.

/* global document, performance */

/**
 * @param {{url: string, grid: [number, number], cell: [number, number], longestSide: number}} plan
 * @param {(name: string) => Promise<any>} load
 * @returns {TextProgram}
 */
(plan, load) => {
  /** play.core draws on the browser's frames. */
  const HIGHEST_RATE = 60;
  const [cellWidth, lineHeight] = plan.cell;
  const metrics = { aspect: cellWidth / lineHeight, cellWidth, lineHeight, fontFamily: 'monospace', fontSize: 17 };
  const userData = {};
  /** @type {any[]} */
  const buffer = [];
  /** @type {any} */
  let program;
  /** @type {any} */
  let settings;
  /** @type {{error: unknown} | null} */
  let failure = null;
  let [cols, rows] = plan.grid;
  let frame = 0;
  let start = 0;
  let rate = 0;
  let before = { x: 0, y: 0, pressed: false };

  load(plan.url)
    .then((module) => {
      const element = document.body.appendChild(document.createElement('pre'));
      const defaults = { element, cols: 0, rows: 0, once: false, fps: 30, renderer: 'text' };
      settings = { ...defaults, allowSelect: false, restoreState: false, ...module.settings };
      [cols, rows] = [Math.floor(settings.cols) || cols, Math.floor(settings.rows) || rows];
      if (Math.min(cols, rows) < 1 || Math.max(cols, rows) > plan.longestSide)
        throw new RangeError(`the settings ask for ${cols}x${rows} cells, and a side has 1 to ${plan.longestSide}`);
      rate = settings.fps > 0 ? Math.min(settings.fps, HIGHEST_RATE) : HIGHEST_RATE;
      start = performance.now();
      program = module;
    })
    .catch((error) => (failure = { error }));

  /** @param {object} context @param {object} cursor */
  function shade(context, cursor) {
    const { main } = program;
    for (let y = 0, index = 0; y < rows; y++) {
      for (let x = 0; x < cols; x++, index++) {
        const out = main({ x, y, index }, context, cursor, buffer, userData);
        const cell = typeof out === 'object' && out ? { ...buffer[index], ...out } : { ...buffer[index], char: out };
        if (!cell.char && cell.char !== 0) cell.char = ' ';
        buffer[index] = cell;
      }
    }
  }

  /** @param {unknown} color @param {unknown} plain */
  const own = (color, plain) => (color && color !== plain ? String(color) : null);

  return {
    next: () => (!program || (settings.once && frame > 0) ? Infinity : start + (frame * 1000) / rate),
    tick(time, across = 0, down = 0, button = 0) {
      const [width, height, runtime] = [cols * cellWidth, rows * lineHeight, Object.freeze({ cycle: 0, fps: rate })];
      const context = Object.freeze({ frame, time, cols, rows, metrics, width, height, settings, runtime });
      if (frame++ === 0) {
        program.boot?.(context, buffer, userData);
        const { color, backgroundColor, fontWeight } = settings;
        buffer.length = cols * rows;
        for (let index = 0; index < buffer.length; index++)
          buffer[index] = { color, backgroundColor, fontWeight, char: ' ' };
      }
      const place = { x: Math.min(cols - 1, across * cols), y: Math.min(rows - 1, down * rows), pressed: button >= 1 };
      const cursor = { ...place, p: before };
      program.pre?.(context, cursor, buffer, userData);
      if (program.main) shade(context, cursor);
      program.post?.(context, cursor, buffer, userData);
      if (place.x !== before.x || place.y !== before.y) program.pointerMove?.(context, cursor, buffer);
      if (place.pressed !== before.pressed)
        program[place.pressed ? 'pointerDown' : 'pointerUp']?.(context, cursor, buffer);
      before = place;
    },
    read() {
      if (failure) throw failure.error;
      if (frame === 0) return null;
      /** @type {Stretch[]} */
      const stretches = [];
      let [text, style] = ['', buffer[0] ?? {}];
      const close = () => {
        const weight = style.fontWeight ?? settings.fontWeight;
        const [color, background] = [
          own(style.color, settings.color),
          own(style.backgroundColor, settings.backgroundColor),
        ];
        stretches.push([text.toWellFormed(), color, background, weight >= 600 || /^bold/.test(weight)]);
      };
      for (let index = 0; index < cols * rows; index++) {
        const cell = buffer[index] ?? {};
        if (
          cell.color !== style.color ||
          cell.backgroundColor !== style.backgroundColor ||
          cell.fontWeight !== style.fontWeight
        ) {
          close();
          [text, style] = ['', cell];
        }
        text += cell.char ?? ' ';
        if ((index + 1) % cols === 0) text += '\n';
      }
      close();
      return stretches;
    },
    facts: () => ({
      tick: 1000 / rate,
      grid: [cols, rows],
      isFixed: Boolean(settings.cols && settings.rows),
      color: own(settings.color, null),
      background: own(settings.backgroundColor, null),
    }),
  };
};
