//! Writes a picture as a sixel image.
//!
//! An image is made of bands, six pixels high. Each colour is laid across a band in a pass of its own, as one character
//! for each column, whose six bits say which of its pixels to set.

use std::io::Write;

use super::bitmap::{Bitmap, Indexed};

const BAND_ROWS: usize = 6;
const ALL_BITS: u8 = 0b11_1111;

/// Returns the sequence that shows the bitmap, or `None` if that needs too many colours. A sixel's channels are
/// percentages. They are rounded to multiples of `step`, which is 1 for the truest colours.
pub(super) fn sequence(bitmap: &Bitmap, step: u16) -> Option<Vec<u8>> {
    let percent = |channel: u8| ((u16::from(channel) * 100 + 127) / 255 / step * step) as u8;
    let indexed = bitmap.indexed(|color| color.map(percent))?;
    // The raster attributes make pixels square, and keep the background from spreading past the picture.
    let mut out = format!("\x1bPq\"1;1;{};{}", bitmap.width, bitmap.height()).into_bytes();
    let mut pens = Pens { indexed: &indexed, is_defined: vec![false; indexed.palette.len()], current: None };
    let band_pixels = BAND_ROWS * bitmap.width;
    let bands = indexed.places.chunks(band_pixels).zip(bitmap.matters.chunks(band_pixels));
    for (number, (places, matters)) in bands.enumerate() {
        if number > 0 {
            out.push(b'-');
        }
        write_band(places, matters, bitmap.width, &mut pens, &mut out);
    }
    out.extend_from_slice(b"\x1b\\");
    Some(out)
}

struct Pens<'a> {
    indexed: &'a Indexed,
    is_defined: Vec<bool>,
    current: Option<u8>,
}

impl Pens<'_> {
    /// Selects a colour, and defines it at its first use. Not every terminal takes a definition for a selection too.
    fn select(&mut self, place: u8, out: &mut Vec<u8>) {
        if !std::mem::replace(&mut self.is_defined[usize::from(place)], true) {
            let [red, green, blue] = self.indexed.palette[usize::from(place)];
            write!(out, "#{place};2;{red};{green};{blue}").expect("a Vec takes any write");
        }
        if self.current.replace(place) != Some(place) {
            write!(out, "#{place}").expect("a Vec takes any write");
        }
    }
}

/// One colour's pass across a band.
struct Pass {
    place: u8,
    pixels: usize,
    /// The pass must set these bits in each column, up to the last column that has any.
    bits: Vec<u8>,
}

/// Lays the commonest colour first. A pass may spill over pixels that a later one covers, which makes its runs longer.
fn write_band(places: &[u8], matters: &[bool], width: usize, pens: &mut Pens, out: &mut Vec<u8>) {
    let new_pass = |place: u8| Pass { place, pixels: 0, bits: Vec::new() };
    let mut passes = Vec::from_iter((0..=u8::MAX).take(pens.indexed.palette.len()).map(new_pass));
    for (row, (places, matters)) in places.chunks(width).zip(matters.chunks(width)).enumerate() {
        for column in (0..width).filter(|&column| matters[column]) {
            let pass = &mut passes[usize::from(places[column])];
            pass.bits.resize(pass.bits.len().max(column + 1), 0);
            pass.bits[column] |= 1 << row;
            pass.pixels += 1;
        }
    }
    passes.retain(|pass| pass.pixels > 0);
    passes.sort_by_key(|pass| std::cmp::Reverse(pass.pixels));

    // The last band may be short, and nothing may spill below it.
    let mut open_bits = vec![ALL_BITS >> (BAND_ROWS - places.len() / width); width];
    for (number, pass) in passes.iter().enumerate() {
        if number > 0 {
            out.push(b'$');
        }
        pens.select(pass.place, out);
        write_runs(&pass.bits, &open_bits, out);
        open_bits.iter_mut().zip(&pass.bits).for_each(|(open, bits)| *open &= !bits);
    }
}

/// Writes the fewest runs of like characters that set all the `needed` bits, and none that are not `open`.
fn write_runs(needed: &[u8], open: &[u8], out: &mut Vec<u8>) {
    let (mut bits, mut allowed, mut length) = (0, ALL_BITS, 0);
    for (&needed, &open) in needed.iter().zip(open) {
        if (bits | needed) & !(allowed & open) != 0 {
            write_run(bits, length, out);
            (bits, allowed, length) = (0, ALL_BITS, 0);
        }
        bits |= needed;
        allowed &= open;
        length += 1;
    }
    write_run(bits, length, out);
}

fn write_run(bits: u8, length: usize, out: &mut Vec<u8>) {
    let is_worth_a_count = length > 3;
    if is_worth_a_count {
        write!(out, "!{length}").expect("a Vec takes any write");
    }
    out.extend(std::iter::repeat_n(b'?' + bits, if is_worth_a_count { 1 } else { length }));
}
