//! The part of kitty's graphics protocol that placeholders use, as a terminal sees it.
//!
//! The emulators know nothing of it. So each placeholder and its marks reach them as one private character.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;

use base64::Engine;

pub const PLACEHOLDER: char = '\u{10eeee}';
const FIRST_STAND_IN: u32 = 0xf0000;
/// The protocol's list, as far as it has two bytes to a mark and is used here.
const MARKS: &str = "305 30d 30e 310 312 33d 33e 33f 346 34a 34b 34c 350 351 352 357 35b 363 364 365 366 367 368 369 \
    36a 36b 36c 36d 36e 36f 483 484 485 486 487 592 593 594 595 597 598 599 59c 59d 59e 59f 5a0 5a1 5a8 5a9 5ab 5ac \
    5af 5c4 610 611 612 613 614 615 616 617 657 658 659 65a 65b 65d 65e 6d6 6d7 6d8 6d9 6da 6db 6dc 6df 6e0 6e1 6e2";

pub struct Graphics {
    /// A cell's width and height in pixels.
    pub cell: (usize, usize),
    /// RGB pixels, by id.
    pub pictures: HashMap<u32, Vec<u8>>,
    pub uploads: usize,
    /// The keys and the payload of an upload that has more chunks to come.
    unfinished: Option<(HashMap<String, String>, String)>,
    marks: Vec<char>,
}

/// What one placeholder shows.
pub struct Part {
    pub id: u32,
    pub column: usize,
    pub row: usize,
}

impl Graphics {
    pub fn new() -> Self {
        let mark = |hex| char::from_u32(u32::from_str_radix(hex, 16).unwrap()).unwrap();
        let marks = MARKS.split_whitespace().map(mark).collect();
        Self { cell: (2, 4), pictures: HashMap::new(), uploads: 0, unfinished: None, marks }
    }

    /// `command` is what stands between `ESC _ G` and `ESC \`. Returns the answer.
    pub fn run(&mut self, command: &str) -> Option<String> {
        let (keys, payload) = command.split_once(';').unwrap_or((command, ""));
        assert!(payload.len() <= 4096, "a chunk is too long");
        let pairs = keys.split(',').map(|pair| pair.split_once('=').unwrap());
        let keys: HashMap<String, String> = pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        let has_more = keys.get("m").is_some_and(|more| more == "1");
        let (keys, earlier) = self.unfinished.take().unwrap_or((keys, String::new()));
        let payload = earlier + payload;
        let id: u32 = keys["i"].parse().unwrap();
        match keys["a"].as_str() {
            "q" => return Some(format!("\x1b_Gi={id};OK\x1b\\")),
            "d" if keys["d"] == "I" => drop(self.pictures.remove(&id)),
            "T" if has_more => self.unfinished = Some((keys.clone(), payload)),
            "T" => {
                // A picture of the wrong size may have been on its way when the font changed. No cell may show it.
                let [width, height]: [usize; 2] = ["s", "v"].map(|key| keys[key].parse().unwrap());
                assert_eq!(
                    ["U", "p", "c", "r", "f", "o"].map(|key| keys[key].as_str()),
                    ["1", "1", "8", "4", "24", "z"]
                );
                let packed = base64::engine::general_purpose::STANDARD.decode(payload).unwrap();
                let mut pixels = Vec::new();
                flate2::read::ZlibDecoder::new(&packed[..]).read_to_end(&mut pixels).unwrap();
                assert_eq!(pixels.len(), 3 * width * height);
                self.pictures.insert(id, pixels);
                self.uploads += 1;
            }
            _ => panic!("unknown command {command}"),
        }
        assert_eq!(keys["q"], "2", "the terminal would answer");
        None
    }

    pub fn replace_placeholders(&self, text: &str) -> String {
        let mut result = String::new();
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            if character != PLACEHOLDER {
                result.push(character);
                continue;
            }
            let mut mark = || {
                let number = self.marks.iter().position(|mark| Some(mark) == characters.peek())?;
                characters.next();
                Some(number as u32)
            };
            let (row, column) = (mark().expect("no row"), mark().expect("no column"));
            assert!(row < 4 && column < 8);
            result.push(char::from_u32(FIRST_STAND_IN + 32 * mark().unwrap_or(0) + 8 * row + column).unwrap());
        }
        result
    }

    /// `None` for a cell that is not a placeholder.
    pub fn part(symbol: char, foreground: Option<avt::Color>) -> Option<Part> {
        let number = u32::from(symbol).checked_sub(FIRST_STAND_IN)?;
        let Some(avt::Color::Indexed(color)) = foreground else { panic!("{foreground:?} is no id") };
        Some(Part {
            id: (number / 32) << 24 | u32::from(color),
            column: number as usize % 8,
            row: number as usize / 8 % 4,
        })
    }

    /// The RGB pixels of one cell, row by row. `None` if the terminal has no such picture.
    pub fn pixels(&self, part: &Part) -> Option<Vec<u8>> {
        let (width, height) = self.cell;
        let picture = self.pictures.get(&part.id).filter(|picture| picture.len() == 3 * 32 * width * height)?;
        let rows = picture.chunks(3 * 8 * width).skip(part.row * height).take(height);
        Some(rows.flat_map(|row| &row[3 * part.column * width..][..3 * width]).copied().collect())
    }
}

/// Stands for a cell's pixels, however they were sent.
pub fn digest(pixels: &[u8]) -> avt::Color {
    let mut hasher = DefaultHasher::new();
    pixels.hash(&mut hasher);
    let [r, g, b, ..] = hasher.finish().to_le_bytes();
    avt::Color::rgb(r, g, b)
}
