// Reads the text of a page's <pre>, with the colours of the elements in it.

/* global document, getComputedStyle */

/**
 * @param {number} index which of the page's
 * @returns {TextProgram & {texts(): string[]}}
 */
(index) => {
  const BLOCKS = ['DIV', 'P'];
  /** Those in shadow roots count where there is no other. @param {ParentNode} top @returns {HTMLElement[]} */
  function all(top = document) {
    const own = [...top.querySelectorAll('pre')];
    if (own.length > 0) return own;
    return [...top.querySelectorAll('*')].flatMap(({ shadowRoot }) => (shadowRoot ? all(shadowRoot) : []));
  }
  const chosen = () => all()[index];
  const style = getComputedStyle;

  /** @param {string} color */
  const visible = (color) => (color && !/^(transparent|rgba\(.*, 0\))$/.test(color) ? color : null);

  /** @param {Node} parent @param {Stretch} outer @param {Stretch[]} stretches */
  function gather(parent, outer, stretches) {
    const [, color, background, bold] = outer;
    for (const node of parent.childNodes) {
      if (node.nodeType === 3) stretches.push([String(node.nodeValue).toWellFormed(), color, background, bold]);
      if (node.nodeType !== 1) continue;
      const element = /** @type {HTMLElement} */ (node);
      if (element.nodeName === 'BR') stretches.push(['\n']);
      if (['BR', 'SCRIPT', 'STYLE'].includes(element.nodeName)) continue;
      // The cascade is slow, and most such pages write a style on each character.
      const own = element.hasAttribute('style') && !element.className ? element.style : style(element);
      const isBold = ['B', 'STRONG'].includes(element.nodeName) || /^(bold|[6-9]00)/.test(own.fontWeight);
      const isInherited = own !== element.style && own.color === style(/** @type {Element} */ (parent)).color;
      const ink = element.getAttribute('color') || (!isInherited && own.color) || color;
      const paper = visible(own.backgroundColor) ?? visible(own.background?.includes(' none ') ? '' : own.background);
      const breakLine = () => {
        const isBlock = own.display === 'block' || BLOCKS.includes(element.nodeName);
        if (isBlock && stretches.at(-1)?.[0].endsWith('\n') === false) stretches.push(['\n']);
      };
      breakLine();
      gather(element, ['', ink, paper ?? background, bold || isBold], stretches);
      breakLine();
    }
    return stretches;
  }

  return {
    next: () => Infinity,
    tick() {},
    texts: () => all().map((pre) => pre.innerHTML.toWellFormed()),
    read: () => (chosen() ? gather(chosen(), ['', null, null, false], []) : []),
    facts() {
      let background = null;
      for (let at = /** @type {Element | null} */ (chosen()); at && !background; at = at.parentElement) {
        background = visible(style(at).backgroundColor);
      }
      return { color: chosen() && style(chosen()).color, background, hasCanvas: !!document.querySelector('canvas') };
    },
  };
};
