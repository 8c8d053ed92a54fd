// xterm.js, set up as VS Code sets it up. The argument names one of the releases in package.json.

const { DEFAULT_COLOR, cellWords, indexedColor, rgbColor, serve } = require("./serve.js");
const { Terminal } = require(process.argv[2]);

const terminal = new Terminal({
  // A window is often made smaller before a program starts. The alternate screen then keeps spare lines, into which
  // LF scrolls as if they were scrollback. After the window has grown, LF may move the wrong rows.
  rows: 24,
  allowProposedApi: true,
  scrollback: 1000,
  // With this option `CSI 2J` scrolls the screen away, and does not fill it with the current background.
  scrollOnEraseInDisplay: true,
  windowOptions: { getWinSizeChars: true },
});

/** @type {string[]} */
const answers = [];
terminal.onData((/** @type {string} */ answer) => answers.push(answer));

/** @type {(output: Uint8Array) => Promise<string>} */
async function feed(output) {
  await new Promise((resolve) => terminal.write(output, resolve));
  return answers.splice(0).join("");
}

/** @type {(value: number, isDefault: boolean, isRgb: boolean) => number} */
function colorWord(value, isDefault, isRgb) {
  if (isDefault) return DEFAULT_COLOR;
  return isRgb ? rgbColor(value) : indexedColor(value);
}

/** @type {() => number[]} */
function cells() {
  const buffer = terminal.buffer.active;
  const words = [];
  for (let row = 0; row < terminal.rows; row++) {
    const line = buffer.getLine(buffer.baseY + row);
    for (let column = 0; column < terminal.cols; column++) {
      const cell = line.getCell(column);
      const fg = colorWord(cell.getFgColor(), cell.isFgDefault(), cell.isFgRGB());
      const bg = colorWord(cell.getBgColor(), cell.isBgDefault(), cell.isBgRGB());
      words.push(...cellWords(cell.getCode(), fg, bg, Boolean(cell.isInverse())));
    }
  }
  return words;
}

serve({ feed, cells, resize: (columns, rows) => terminal.resize(columns, rows) });
