//! WezTerm's emulator, serving the requests that `yardstick/emulators.py` describes.

use std::error::Error;
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::sync::Arc;

use tattoy_wezterm_term::color::{ColorAttribute, ColorPalette};
use tattoy_wezterm_term::{KeyCode, KeyModifiers, Line, Terminal, TerminalConfiguration, TerminalSize};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FEED: u32 = 0;
const RESIZE: u32 = 1;
const CELLS: u32 = 2;
/// No answer holds this character.
const END_OF_ANSWERS: u8 = b'`';

#[derive(Debug)]
struct DefaultSettings;

impl TerminalConfiguration for DefaultSettings {
    fn color_palette(&self) -> ColorPalette {
        ColorPalette::default()
    }
}

struct Emulator {
    terminal: Terminal,
    to_program: BufReader<PipeReader>,
}

impl Emulator {
    fn new() -> Result<Self> {
        let (reader, writer) = io::pipe()?;
        let settings = Arc::new(DefaultSettings);
        let terminal = Terminal::new(TerminalSize::default(), settings, "WezTerm", "20240203-110809", Box::new(writer));
        Ok(Self { terminal, to_program: BufReader::new(reader) })
    }

    /// Returns the terminal's answers.
    fn feed(&mut self, output: &[u8]) -> Result<Vec<u8>> {
        self.terminal.advance_bytes(output);
        // Another thread writes the answers. A key queues behind them, so it shows when they have all come.
        self.terminal.key_down(KeyCode::Char(END_OF_ANSWERS.into()), KeyModifiers::NONE)?;
        let mut answers = Vec::new();
        self.to_program.read_until(END_OF_ANSWERS, &mut answers)?;
        answers.pop();
        Ok(answers)
    }

    fn resize(&mut self, cols: usize, rows: usize) {
        self.terminal.resize(TerminalSize { cols, rows, ..TerminalSize::default() });
    }

    fn cells(&self) -> Vec<u8> {
        let screen = self.terminal.screen();
        let lines = screen.lines_in_phys_range(screen.phys_range(&(0..screen.physical_rows as i64)));
        let cells = lines.iter().flat_map(|line| cells_of(line, screen.physical_cols));
        cells.flatten().flat_map(u32::to_le_bytes).collect()
    }
}

fn cells_of(line: &Line, columns: usize) -> Vec<[u32; 3]> {
    let mut cells = vec![[' '.into(), 0, 0]; columns];
    for cell in line.visible_cells().take_while(|cell| cell.cell_index() < columns) {
        let glyph = cell.str().chars().next().unwrap_or(' ').into();
        let (fg, bg) = (color_word(cell.attrs().foreground()), color_word(cell.attrs().background()));
        cells[cell.cell_index()] = if cell.attrs().reverse() { [glyph, bg, fg] } else { [glyph, fg, bg] };
    }
    cells
}

fn color_word(color: ColorAttribute) -> u32 {
    match color {
        ColorAttribute::Default => 0,
        ColorAttribute::PaletteIndex(index) => u32::from_be_bytes([2, 0, 0, index]),
        ColorAttribute::TrueColorWithDefaultFallback(rgb) | ColorAttribute::TrueColorWithPaletteFallback(rgb, _) => {
            let byte = |channel: f32| (channel * 255.0).round() as u8;
            u32::from_be_bytes([1, byte(rgb.0), byte(rgb.1), byte(rgb.2)])
        }
    }
}

fn read_word(input: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}

fn main() -> Result<()> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut emulator = Emulator::new()?;
    while let Ok(kind) = read_word(&mut input) {
        let mut body = vec![0; read_word(&mut input)? as usize];
        input.read_exact(&mut body)?;
        let reply = match kind {
            FEED => emulator.feed(&body)?,
            RESIZE => {
                let mut words = body.as_slice();
                emulator.resize(read_word(&mut words)? as usize, read_word(&mut words)? as usize);
                Vec::new()
            }
            CELLS => emulator.cells(),
            _ => return Err(format!("there is no request of kind {kind}").into()),
        };
        output.write_all(&u32::try_from(reply.len())?.to_le_bytes())?;
        output.write_all(&reply)?;
        output.flush()?;
    }
    Ok(())
}
