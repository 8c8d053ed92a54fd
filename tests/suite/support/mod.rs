pub mod emulator;
pub mod graphics;
pub mod network;
mod portability;
pub mod pty;
pub mod second_emulator;
pub mod strips;

use std::path::{Path, PathBuf};
use std::process::Command;

use image::{Rgba, RgbaImage};
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_tilescroll");
pub const ISLAND: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/maps/island.pcx");
pub const VILLAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/maps/village.tmx");
pub const BRICKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/maps/bricks.txt");

/// One letter for each colour, so that pictures can be written as text.
pub const COLORS: [(char, [u8; 4]); 9] = [
    ('.', [0, 0, 0, 0]),
    ('R', [255, 0, 0, 255]),
    ('G', [0, 255, 0, 255]),
    ('B', [0, 0, 255, 255]),
    ('Y', [255, 255, 0, 255]),
    ('W', [255, 255, 255, 255]),
    ('K', [0, 0, 0, 255]),
    ('M', [255, 0, 255, 255]),
    ('r', [255, 0, 0, 128]),
];

/// Property tests try the same cases on every run, unless `PROPTEST_RNG_SEED` gives another seed.
pub fn seeded(cases: u32) -> Config {
    let usual = Config::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { usual.rng_seed };
    Config { cases, rng_seed, failure_persistence: None, ..usual }
}

/// Runs `test` on seeded values, and reports the smallest that makes it panic. Unlike `proptest!`, it lets the cases
/// share a setup, and lets the caller check afterwards what they covered.
#[track_caller]
pub fn check<S: Strategy>(cases: u32, values: S, test: impl Fn(S::Value)) {
    let result = TestRunner::new(seeded(cases)).run(&values, |value| {
        test(value);
        Ok(())
    });
    if let Err(failure) = result {
        panic!("{failure}");
    }
}

pub struct Output {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// A scratch folder that the program runs in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn at(path: &Path) -> Runner {
        Runner(path.to_owned())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// `rows` are words of colour letters.
    pub fn image(&self, name: &str, rows: &str) -> &Self {
        let rows: Vec<&[u8]> = rows.split_whitespace().map(str::as_bytes).collect();
        let color = |x: u32, y: u32| {
            Rgba(COLORS.iter().find(|(letter, _)| *letter as u8 == rows[y as usize][x as usize]).unwrap().1)
        };
        self.write(name, "");
        RgbaImage::from_fn(rows[0].len() as u32, rows.len() as u32, color)
            .save_with_format(self.path(name), image::ImageFormat::Png)
            .unwrap();
        self
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        Self::at(self.0.path()).run(arguments)
    }

    /// Standard output of a run that must succeed. The arguments are split at spaces.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let output = self.run(&Vec::from_iter(arguments.split(' ')));
        assert_eq!(output.status, 0, "{arguments}: {}", output.err);
        output.out
    }

    /// Checks that a run ends with status 1 and a message that holds all of `parts`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, parts: &[&str]) {
        let output = self.run(&Vec::from_iter(arguments.split(' ')));
        assert_eq!(output.status, 1, "{arguments}: {}{}", output.out, output.err);
        parts.iter().for_each(|part| assert!(output.err.contains(part), "{part:?} is not in {:?}", output.err));
    }

    pub fn info(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&Vec::from_iter(["info", "--json"].into_iter().chain(arguments.split(' ')))).out)
            .unwrap()
    }

    #[track_caller]
    pub fn pixels(&self, arguments: &str) -> RgbaImage {
        self.ok(&format!("render {arguments} -o out.png"));
        image::open(self.path("out.png")).unwrap().into_rgba8()
    }

    /// The rendered picture as words of colour letters.
    #[track_caller]
    pub fn picture(&self, arguments: &str) -> String {
        let letter = |pixel: &Rgba<u8>| match COLORS.iter().find(|(_, color)| *color == pixel.0) {
            Some((letter, _)) => *letter,
            None if pixel[3] == 0 => '.',
            None => '?',
        };
        Vec::from_iter(self.pixels(arguments).rows().map(|row| row.map(letter).collect::<String>())).join(" ")
    }
}

pub struct Runner(PathBuf);

impl Runner {
    pub fn run(&self, arguments: &[&str]) -> Output {
        let output = Command::new(PROGRAM).args(arguments).current_dir(&self.0).env_clear().output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { status: output.status.code().unwrap_or(-1), out: text(output.stdout), err: text(output.stderr) }
    }
}

pub fn tmx(attributes: &str, body: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<map {attributes}>\n{body}\n</map>\n")
}

pub fn csv_layer(attributes: &str, gids: &str) -> String {
    format!("<layer {attributes}><data encoding=\"csv\">{gids}</data></layer>")
}
