// Serves the requests that yardstick/emulators.py describes, for an emulator that is written in JavaScript.

const [FEED, RESIZE, CELLS] = [0, 1, 2];
const HEADER_BYTES = 8;

/**
 * @typedef {object} Emulator
 * @property {(output: Uint8Array) => Promise<string>} feed Returns the terminal's answers.
 * @property {(columns: number, rows: number) => void} resize
 * @property {() => number[]} cells Returns three words for each cell.
 */

/** @type {(rgb: number) => number} */
const rgbColor = (rgb) => (1 << 24) | rgb;
/** @type {(index: number) => number} */
const indexedColor = (index) => (2 << 24) | index;
const DEFAULT_COLOR = 0;

/** @type {(code: number, fg: number, bg: number, isReversed: boolean) => number[]} */
function cellWords(code, fg, bg, isReversed) {
  const glyph = code || " ".charCodeAt(0);
  return isReversed ? [glyph, bg, fg] : [glyph, fg, bg];
}

/** @type {(words: number[]) => Buffer} */
const bytesOf = (words) => Buffer.from(Uint32Array.from(words).buffer);

/** @type {(emulator: Emulator, kind: number, body: Buffer) => Promise<Buffer>} */
async function replyTo(emulator, kind, body) {
  switch (kind) {
    case FEED:
      return Buffer.from(await emulator.feed(body));
    case RESIZE:
      emulator.resize(body.readUInt32LE(0), body.readUInt32LE(4));
      return Buffer.alloc(0);
    case CELLS:
      return bytesOf(emulator.cells());
    default:
      throw new Error(`there is no request of kind ${kind}`);
  }
}

/** @type {(emulator: Emulator) => Promise<void>} */
async function serve(emulator) {
  // A request may come in parts, but the next one is not sent before this one has its reply.
  let request = Buffer.alloc(0);
  for await (const part of process.stdin) {
    request = Buffer.concat([request, part]);
    if (request.length >= HEADER_BYTES && request.length === HEADER_BYTES + request.readUInt32LE(4)) {
      const reply = await replyTo(emulator, request.readUInt32LE(0), request.subarray(HEADER_BYTES));
      request = Buffer.alloc(0);
      process.stdout.write(Buffer.concat([bytesOf([reply.length]), reply]));
    }
  }
}

module.exports = { DEFAULT_COLOR, cellWords, indexedColor, rgbColor, serve };
