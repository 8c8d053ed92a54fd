//! PNG and sixel pictures, as a terminal that keeps them in its cells sees them.
//!
//! The emulators know nothing of pictures. So each cell of one reaches them as a private character, whose colour is the
//! number of its pixels.

use std::collections::HashMap;

use base64::Engine;
use image::{GenericImageView, Rgb, RgbImage};

pub const STRIP_CELL: char = '\u{e000}';

#[derive(Default)]
pub struct Strips {
    /// These are the RGB pixels of each cell that was ever sent, row by row.
    cells: Vec<Vec<u8>>,
    numbers: HashMap<Vec<u8>, usize>,
}

impl Strips {
    /// Returns the text that stands for each row of a picture's cells.
    pub fn lines(&mut self, picture: &RgbImage, columns: u32, rows: u32) -> Vec<String> {
        let (width, height) = (picture.width() / columns, picture.height() / rows);
        let mut text_of = |x: u32, y: u32| {
            let pixels = picture.view(x * width, y * height, width, height).to_image().into_raw();
            let number = *self.numbers.entry(pixels.clone()).or_insert(self.cells.len());
            if number == self.cells.len() {
                self.cells.push(pixels);
            }
            let [r, g, b, ..] = number.to_le_bytes();
            format!("\x1b[0;38;2;{r};{g};{b}m{STRIP_CELL}")
        };
        (0..rows).map(|y| (0..columns).map(|x| text_of(x, y)).collect()).collect()
    }

    /// `None` for a cell that is no part of a picture.
    pub fn pixels(&self, symbol: char, foreground: Option<avt::Color>) -> Option<&[u8]> {
        let (STRIP_CELL, Some(avt::Color::RGB(rgb))) = (symbol, foreground) else { return None };
        Some(&self.cells[u32::from_le_bytes([rgb.r, rgb.g, rgb.b, 0]) as usize])
    }
}

/// Reads iTerm2's sequence for an inline image. Returns the picture, and its columns and rows.
pub fn decode_png(sequence: &str, needs_size: bool) -> (RgbImage, u32, u32) {
    let (keys, payload) = sequence.strip_prefix("\x1b]1337;File=").unwrap().split_once(':').unwrap();
    let pairs = keys.split(';').map(|pair| pair.split_once('=').unwrap());
    let keys: HashMap<&str, u32> = pairs.map(|(key, value)| (key, value.parse().unwrap())).collect();
    let file = base64::engine::general_purpose::STANDARD.decode(payload.strip_suffix('\x07').unwrap()).unwrap();
    assert_eq!([keys["inline"], keys["preserveAspectRatio"]], [1, 0]);
    assert!(!needs_size || keys["size"] == file.len() as u32);
    (image::load_from_memory(&file).unwrap().into_rgb8(), keys["width"], keys["height"])
}

/// Reads a sixel image. A pixel that it leaves out gets a colour that no sixel can have.
pub fn decode_sixels(sequence: &str) -> RgbImage {
    let mut rest = sequence.strip_prefix("\x1bPq").unwrap().strip_suffix("\x1b\\").unwrap();
    let (mut picture, mut palette) = (RgbImage::default(), HashMap::new());
    let (mut pen, mut x, mut top, mut count) = (0, 0, 0, 1);
    while let Some(command) = rest.bytes().next() {
        let length = rest[1..].bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
        let numbers = Vec::from_iter(rest[1..=length].split(';').flat_map(str::parse::<u32>));
        rest = &rest[1 + length..];
        match (command, &numbers[..]) {
            (b'"', &[1, 1, width, height]) => picture = RgbImage::from_pixel(width, height, Rgb([1, 1, 1])),
            (b'#', &[number @ ..256, 2, r, g, b]) => {
                palette.insert(number, Rgb([r, g, b].map(|percent| ((percent * 255 + 50) / 100) as u8)));
            }
            (b'#', &[number]) => pen = number,
            (b'!', &[repeats]) => count = repeats,
            (b'$', []) => x = 0,
            (b'-', []) => (x, top) = (0, top + 6),
            (b'?'..=b'~', []) => {
                for row in (0..6).filter(|row| (command - b'?') >> row & 1 == 1) {
                    (x..x + count).for_each(|x| picture.put_pixel(x, top + row, palette[&pen]));
                }
                x += std::mem::replace(&mut count, 1);
            }
            _ => panic!("{:?} {numbers:?} is no sixel command", char::from(command)),
        }
    }
    picture
}
