//! The command line: flags, exit statuses, and what each command prints.

use std::io::Read;
use std::process::{Command, Stdio};

use crate::support::emulator::cells_of_text;
use crate::support::{Folder, ISLAND, PROGRAM};

#[test]
fn bad_flags_exit_with_2_and_bad_files_with_1() {
    let folder = Folder::new();
    folder.write("a.txt", "0\n").image("sheet.png", "RG");
    let flags = [
        "--zoom 0",
        "--zoom nan",
        "--at 1",
        "--size 0x5",
        "--colors 8",
        "--tile-size 0",
        "--background blurple",
        "--tileset sheet.png",
        "-o a.jpg",
        "--what",
    ];
    for flags in flags {
        let output = folder.run(&Vec::from_iter(["render", "a.txt"].into_iter().chain(flags.split(' '))));
        assert_eq!((output.status, output.out.as_str()), (2, ""), "{flags}");
    }
    folder.refuses("render nothing.txt", &["nothing.txt"]);
    folder.refuses("render a.txt --tileset nothing.png --tile-size 1", &["nothing.png"]);
    folder.refuses("render a.txt --tileset sheet.png --tile-size 64", &["sheet.png", "larger"]);
    folder.refuses("a.txt", &["terminal", "tilescroll render"]);
}

#[test]
fn a_mistyped_command_gets_a_suggestion_unless_it_is_a_file() {
    let folder = Folder::new();
    for (typed, meant) in [("rendr", "render"), ("inof", "info"), ("Dump", "dump")] {
        let output = folder.run(&[typed, "a.txt"]);
        assert!(
            output.status == 2 && output.err.contains(&format!("did you mean `tilescroll {meant}`")),
            "{}",
            output.err
        );
    }
    folder.write("rendr", "1 2").refuses("rendr", &["needs a terminal"]);
    folder.refuses("castle", &["castle"]);
}

#[test]
fn render_prints_the_whole_map_and_stops_at_its_edge() {
    let folder = Folder::new();
    folder.write("a.txt", "1 2 3\n4 5 6\n");
    let size = |flags: &str| {
        let text = folder.ok(&format!("render a.txt --colors none {flags}"));
        (text.lines().next().unwrap().chars().count(), text.lines().count())
    };
    assert_eq!(size("--still"), (24, 8));
    assert_eq!(size("--size 100x3"), (24, 3));
    assert_eq!(size("--zoom 0.25"), (1, 1));
    assert_eq!(size("--zoom fit --size 60x60"), (60, 20));
    assert_eq!(folder.ok("render a.txt --size 9x3 --at 999,-5"), folder.ok("render a.txt --size 9x3 --at 15,0"));
}

#[test]
fn render_uses_only_colour_codes_of_the_chosen_depth_and_the_chosen_glyphs() {
    let render = |flags: &[&str]| {
        Folder::new().run(&[&["render", ISLAND, "--at", "480,340", "--size", "60x20"], flags].concat()).out
    };
    for (colors, allowed) in
        [("true", r"[34]8;2;\d+;\d+;\d+"), ("256", r"[34]8;5;(1[6-9]|[2-9]\d|\d\d\d)"), ("16", r"(3|4|9|10)[0-7]")]
    {
        let codes = regex_lite::Regex::new(&format!(r"\x1b\[({allowed}(;{allowed})?)?m")).unwrap();
        assert!(!codes.replace_all(&render(&["--colors", colors]), "").contains('\x1b'), "{colors}");
    }
    assert!(render(&["--glyphs", "ascii"]).is_ascii());
    for (glyphs, range) in
        [("quad", '▖'..='▟'), ("sextant", '\u{1fb00}'..='\u{1fb3b}'), ("octant", '\u{1cd00}'..='\u{1cde5}')]
    {
        let text = Folder::new().run(&["render", ISLAND, "--zoom", "1", "--glyphs", glyphs]).out;
        assert!(text.contains(|symbol| range.contains(&symbol)), "{glyphs}");
    }
}

#[test]
fn reduced_colours_keep_their_hue_and_dark_tones_stay_apart() {
    let folder = Folder::new();
    let render = |color: &str, colors: &str| {
        folder.write("a.txt", "-1").ok(&format!("render a.txt --size 2x1 --background {color} --colors {colors}"))
    };
    assert_eq!(render("#5f87af", "256"), "\x1b[48;5;67m  \x1b[m\n");
    assert_eq!(render("#3f97c9", "256"), "\x1b[48;5;32m  \x1b[m\n");
    assert_eq!(render("red", "16"), "\x1b[101m  \x1b[m\n");
    for colors in ["256", "16"] {
        let dark = ["#000000", "#3a3d38", "#505a82", "#1c6420"].map(|color| render(color, colors));
        assert_eq!(std::collections::BTreeSet::from(dark).len(), 4, "{colors}");
    }
}

#[test]
fn a_png_holds_the_same_picture_as_the_cells() {
    let (folder, look) = (Folder::new(), format!("{ISLAND} --zoom 2.7 --at 150,100 --size 40x9"));
    let (pixels, cells) =
        (folder.pixels(&look), cells_of_text(&folder.ok(&format!("render {look} --colors true")), 40));
    for (x, y) in (0..9).flat_map(|y| (0..40).map(move |x| (x, y))) {
        let [r, g, b, _] = pixels[(x, 2 * y + 1)].0;
        assert_eq!(cells[y as usize][x as usize].bg, Some(avt::Color::rgb(r, g, b)));
    }
}

#[test]
fn a_picture_never_replaces_a_file_of_the_map() {
    let folder = Folder::new();
    let before = std::fs::read(folder.image("map.png", "RG").path("map.png")).unwrap();
    assert_eq!(folder.run(&["render", "map.png", "-o", "./map.png"]).status, 2);
    assert_eq!(std::fs::read(folder.path("map.png")).unwrap(), before);
}

#[test]
fn a_closed_pipe_ends_render_quietly() {
    let mut child =
        Command::new(PROGRAM).args(["render", ISLAND]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn info_describes_the_island() {
    let info = Folder::new().info(ISLAND);
    assert_eq!(
        (&info["width"], &info["height"], &info["tilesets"][0]["name"]),
        (&128.into(), &128.into(), &"island".into())
    );
    assert_eq!(info["unknown_tiles"], serde_json::json!([]));
}

#[test]
fn help_completions_and_the_manual_come_from_the_flags() {
    let folder = Folder::new();
    assert!(folder.ok("--help").contains("Examples:"));
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.ok(&format!("completions {shell}")).contains("tile-size"));
    }
    let manual = folder.ok("man");
    assert!(
        [".TH tilescroll", r"\-\-no\-shift", r"\-\-layer", r"\-\-output"].iter().all(|part| manual.contains(part)),
        "{manual}"
    );
}
