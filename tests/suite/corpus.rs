//! Real maps against their editors' own pictures. It runs if `TILESCROLL_CORPUS` names a folder with an INDEX.tsv,
//! whose columns are path, format, tile width, tile height, orientation, features, reference and flags.

use std::path::{Path, PathBuf};

use crate::support::Folder;

fn corpus() -> PathBuf {
    PathBuf::from(std::env::var_os("TILESCROLL_CORPUS").expect("TILESCROLL_CORPUS names the corpus"))
        .canonicalize()
        .unwrap()
}

/// The share of pixels that are within 4 levels a channel, premultiplied.
fn agreement(ours: &Path, reference: &Path) -> f64 {
    let [ours, reference] = [ours, reference].map(|path| image::open(path).unwrap().into_rgba8());
    assert_eq!(ours.dimensions(), reference.dimensions());
    let premultiplied = |pixel: &image::Rgba<u8>| {
        [pixel[0], pixel[1], pixel[2], 255].map(|channel| (i32::from(channel) * i32::from(pixel[3]) + 127) / 255)
    };
    let agrees = |&(a, b): &(_, _)| premultiplied(a).iter().zip(premultiplied(b)).all(|(a, b)| (a - b).abs() <= 4);
    ours.pixels().zip(reference.pixels()).filter(agrees).count() as f64 / ours.pixels().len() as f64
}

#[test]
#[ignore = "needs TILESCROLL_CORPUS"]
fn every_map_opens_and_matches_its_reference() {
    let corpus = corpus();
    let (index, scratch) = (std::fs::read_to_string(corpus.join("INDEX.tsv")).unwrap(), Folder::new());
    let (picture, mut compared) = (scratch.path("out.png"), 0);
    for row in index.lines().skip(1) {
        let [path, _, tile_width, _, _, _, reference, flags] = Vec::from_iter(row.split('\t'))[..] else {
            panic!("{row}")
        };
        let run = |command: &str, more: &[&str]| {
            let arguments = [command, path]
                .into_iter()
                .chain(flags.split(' ').filter(|&flag| flag != "-"))
                .chain(more.iter().copied());
            let output = Folder::at(&corpus).run(&Vec::from_iter(arguments));
            assert_eq!(output.status, 0, "{path}: {}", output.err);
            output.out
        };
        run("info", &[]);
        run("render", &["--size", "200x50", "--zoom", "fit"]);
        let mut compare = |reference: &Path, more: &[&str]| {
            run(
                "render",
                &[&["--zoom", &tile_width.replace('-', "1"), "-o", picture.to_str().unwrap()], more].concat(),
            );
            let share = agreement(&picture, reference);
            assert!(share >= 0.995, "{}: {share}", reference.display());
            compared += 1;
        };
        if reference.ends_with(".txt") {
            let expected = std::fs::read_to_string(corpus.join(reference)).unwrap();
            assert!(
                run("dump", &[]).replace(',', " ").split_whitespace().eq(expected.replace(',', " ").split_whitespace()),
                "{path}"
            );
        } else if reference != "-" {
            compare(&corpus.join(reference), &[]);
        }
        // A crop is named for its top left pixel.
        let prefix = format!("{}.crop-", corpus.join(path).display());
        for entry in corpus.join(path).parent().unwrap().read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let place = entry
                .to_str()
                .unwrap()
                .strip_prefix(&prefix)
                .and_then(|rest| rest.strip_suffix(".ref.png")?.split_once('-'));
            if let Some((x, y)) = place {
                compare(&entry, &["--at", &format!("{x},{}", y.parse::<u32>().unwrap() / 2), "--size", "1024x384"]);
            }
        }
    }
    assert!(compared > 0);
}

#[test]
#[ignore = "needs TILESCROLL_CORPUS"]
fn check_finds_the_doors_of_a_real_game_and_only_its_real_faults() {
    let output = Folder::at(&corpus()).run(&["check", "tuxemon", "--json"]);
    let report: serde_json::Value = serde_json::from_str(&output.out).unwrap();
    assert_eq!(report["doors"].as_array().unwrap().len(), 786);
    let problems = report["problems"].as_array().unwrap().iter();
    let problems = Vec::from_iter(problems.map(|it| (it["kind"].as_str().unwrap(), it["file"].as_str().unwrap())));
    let landing = ("landing", "tuxemon/maps/leather_town.tmx");
    assert_eq!(problems, [("file", "tuxemon/maps/spyder.world"), landing, landing]);
}
