// Ghostty's emulator, in the WebAssembly build that ghostty-web ships.

const { readFileSync } = require("node:fs");
const { DEFAULT_COLOR, cellWords, indexedColor, rgbColor, serve } = require("./serve.js");

// ghostty-web is made for browsers, where this name exists.
globalThis.self = globalThis;
const { CellFlags, Ghostty } = require("ghostty-web");

// The emulator reports every colour as RGB. This theme has colours that no map uses, so they can be told apart.
const THEME = {
  fgColor: 0xfe01f0,
  bgColor: 0xfe01f1,
  palette: Array.from({ length: 16 }, (_, index) => 0xfe0100 + index),
};
/** @type {Map<number, number>} */
const THEME_WORDS = new Map([
  [THEME.fgColor, DEFAULT_COLOR],
  [THEME.bgColor, DEFAULT_COLOR],
  ...THEME.palette.map((rgb, index) => [rgb, indexedColor(index)]),
]);
// These are the alternate screen, autowrap, and left and right margins.
const KEPT_MODES = [1049, 7, 69];

const wasm = new WebAssembly.Module(readFileSync(require.resolve("ghostty-web/ghostty-vt.wasm")));
let terminal = newTerminal(80, 24);

/** @type {(columns: number, rows: number) => import("ghostty-web").GhosttyTerminal} */
function newTerminal(columns, rows) {
  return new Ghostty(new WebAssembly.Instance(wasm, { env: { log() {} } })).createTerminal(columns, rows, THEME);
}

/**
 * This build reuses freed memory without clearing it, so after its own resize some cells get the wrong colours.
 * A new, blank terminal with the same modes takes the place of the old one.
 * @type {(columns: number, rows: number) => void}
 */
function resize(columns, rows) {
  const modes = KEPT_MODES.map((mode) => `\x1b[?${mode}${terminal.getMode(mode) ? "h" : "l"}`);
  terminal = newTerminal(columns, rows);
  terminal.write(modes.join(""));
}

/** @type {(output: Uint8Array) => Promise<string>} */
async function feed(output) {
  terminal.write(output);
  const answers = [];
  while (terminal.hasResponse()) answers.push(terminal.readResponse());
  return answers.join("");
}

/** @type {(red: number, green: number, blue: number) => number} */
function colorWord(red, green, blue) {
  const rgb = (red << 16) | (green << 8) | blue;
  return THEME_WORDS.get(rgb) ?? rgbColor(rgb);
}

/** @type {() => number[]} */
function cells() {
  terminal.update();
  return terminal.getViewport().flatMap((cell) => {
    const fg = colorWord(cell.fg_r, cell.fg_g, cell.fg_b);
    const bg = colorWord(cell.bg_r, cell.bg_g, cell.bg_b);
    return cellWords(cell.codepoint, fg, bg, Boolean(cell.flags & CellFlags.INVERSE));
  });
}

serve({ feed, cells, resize });
