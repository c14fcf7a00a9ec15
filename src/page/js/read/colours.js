// Judges computed colours as an eye would.

/** A colour whose channels are this far apart is no grey. */
const VIVID = 50;

/** @type {(colour: string) => number[]} Red, green, blue and alpha. Empty for a colour outside sRGB. */
export function channelsOf(colour) {
  const [red, green, blue, alpha = 1] = /^rgba?\((.*)\)$/.exec(colour)?.[1].split(',').map(Number) ?? [];
  return red === undefined ? [] : [red, green, blue, alpha];
}

/** @type {(colour: string) => number} */
export const alphaOf = (colour) => channelsOf(colour)[3] ?? Number(/\/ ([\d.]+)\)$/.exec(colour)?.[1] ?? 1);

/** @type {(colour: string) => boolean} */
export function isVivid(colour) {
  const channels = channelsOf(colour).slice(0, 3);
  if (channels.length) return Math.max(...channels) - Math.min(...channels) >= VIVID;
  return Number(/^oklch\(\S+ (\S+)/.exec(colour)?.[1]) >= 0.08;
}
