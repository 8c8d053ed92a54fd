//! Times tilescroll's number scanner beside other parsers, on the CSV of a 2048x2048 layer.

#[path = "../../../src/load/numbers.rs"]
mod numbers;

use std::hint::black_box;
use std::time::{Duration, Instant};

const SIDE: usize = 2048;
const RUNS: usize = 15;

type Parser = fn(&str, &mut Vec<u32>) -> Option<()>;
/// Makes a tile's number of some random bits.
type Tile = fn(u32) -> u32;

const PARSERS: [(&str, Parser); 4] = [
    ("scanner", |text, tiles| numbers::scan(text.as_bytes(), b',', tiles, usize::MAX, tile).ok()),
    ("atoi_simd", |text, tiles| by_prefix(text, tiles, |rest| atoi_simd::parse_prefix::<i64, false, false>(rest).ok())),
    ("lexical-core", |text, tiles| by_prefix(text, tiles, |rest| lexical_core::parse_partial(rest).ok())),
    ("std", by_splitting),
];

const LAYERS: [(&str, Tile); 4] = [
    ("one digit", |bits| bits % 10),
    ("mostly empty", |bits| if bits % 10 == 0 { bits / 10 % 1000 } else { 0 }),
    ("0 to 299", |bits| bits % 300),
    ("a tenth flipped", |bits| (bits / 10 % 300) | (u32::from(bits % 10 == 0) << 31)),
];

/// The check that the Tiled loader makes.
fn tile(number: i64) -> Option<u32> {
    (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&number).then_some(number as u32)
}

/// The fastest way to use a crate: it finds each number's end itself, so the text is passed over once.
fn by_prefix(text: &str, tiles: &mut Vec<u32>, parse: impl Fn(&[u8]) -> Option<(i64, usize)>) -> Option<()> {
    let mut rest = text.as_bytes();
    loop {
        let (number, length) = parse(rest)?;
        tiles.push(tile(number)?);
        match &rest[length..] {
            [] => return Some(()),
            [b',', tail @ ..] => rest = tail.trim_ascii_start(),
            _ => return None,
        }
    }
}

fn by_splitting(text: &str, tiles: &mut Vec<u32>) -> Option<()> {
    for word in text.split(',') {
        tiles.push(tile(word.trim_ascii().parse().ok()?)?);
    }
    Some(())
}

fn main() {
    println!("Milliseconds, the best of {RUNS} runs.");
    println!("{:16}{}", "", PARSERS.map(|(name, _)| format!("{name:>14}")).concat());
    for (layer, tile_of) in LAYERS {
        let mut state = 1_u64;
        let expected = Vec::from_iter((0..SIDE * SIDE).map(|_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            tile_of((state >> 32) as u32)
        }));
        let rows = expected.chunks(SIDE).map(|row| Vec::from_iter(row.iter().map(u32::to_string)).join(","));
        let text = Vec::from_iter(rows).join(",\n");

        let mut tiles = Vec::with_capacity(expected.len());
        let mut best = [Duration::MAX; PARSERS.len()];
        // They take turns, so that a busy spell slows them all.
        for _ in 0..RUNS {
            for ((name, parse), best) in PARSERS.iter().zip(&mut best) {
                tiles.clear();
                let start = Instant::now();
                let outcome = parse(black_box(&text), &mut tiles);
                *best = start.elapsed().min(*best);
                assert!(outcome.is_some() && tiles == expected, "{name} misreads {layer}");
            }
        }
        println!("{layer:16}{}", best.map(|time| format!("{:14.1}", time.as_secs_f64() * 1e3)).concat());
    }
}
