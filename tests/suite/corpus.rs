//! Real maps against their editors' own pictures. It runs if `TILESCROLL_CORPUS` names a folder with an INDEX.tsv,
//! whose columns are path, format, tile width, tile height, orientation, features, reference and flags. Its folder
//! `godot` has an INDEX.tsv of scenes. Beside each are the cells that Godot lists, and the picture that it draws.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tilescroll::map::{Flips, Tile};
use tilescroll::{Map, TilePos};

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

/// A tile as Godot lists it: its source, its atlas coordinates, its alternative and its flips.
fn as_godot_lists(tile: Tile) -> String {
    let tileset = tile.tileset.unwrap();
    let label = tileset.label_of(tile.id);
    let numbers_in = |text: &str| {
        Vec::from_iter(text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u32>().ok()))
    };
    let mut numbers = numbers_in(&label);
    // In Godot 4 the tileset is named for its source, and in Godot 3 the label starts with that.
    if let Some((_, source)) = tileset.name().rsplit_once("(source ") {
        let atlas_of_scene = if label.starts_with("scene") { vec![0, 0] } else { Vec::new() };
        numbers = [numbers_in(source), atlas_of_scene, numbers].concat();
    }
    numbers.resize(4, 0);
    let flips = [(Flips::ACROSS, 'h'), (Flips::DOWN, 'v'), (Flips::DIAGONAL, 't')];
    let flips =
        String::from_iter(flips.into_iter().filter(|&(flip, _)| tile.flips.has(flip)).map(|(_, letter)| letter));
    format!("{}\t{}", Vec::from_iter(numbers.iter().map(u32::to_string)).join("\t"), flips.max("-".to_owned()))
}

/// Our name for a layer that Godot lists as a node's path, followed by `#N` for a layer of a `TileMap`.
fn our_layer_name(map: &Map, scene: &str, listed: &str) -> String {
    let (path, number) = listed.split_once('#').map_or((listed, None), |(path, number)| (path, Some(number)));
    let first_string_after = |text: &str| Some(scene.split_once(text)?.1.split('"').next()?.to_owned());
    let Some(number) = number else {
        return if path == "." { first_string_after("[node name=\"").unwrap() } else { path.to_owned() };
    };
    let mut names = Vec::from_iter(first_string_after(&format!("layer_{number}/name = \"")));
    names.push(format!("Layer{number}"));
    let in_tile_map = |name: String| if path == "." { name } else { format!("{path}/{name}") };
    names.into_iter().map(in_tile_map).find(|name| map.layer(name).is_some()).expect(listed)
}

fn assert_has_godots_cells(scene: &Path) {
    let (map, text) = (Map::open(scene).unwrap(), std::fs::read_to_string(scene).unwrap());
    let mut ours = BTreeMap::new();
    for (layer, grid) in map.layers().filter_map(|layer| Some((layer, layer.grid()?))) {
        ours.extend(grid.tiles().map(|(TilePos { x, y }, tile)| ((layer.name.clone(), x, y), as_godot_lists(tile))));
    }
    let mut names = BTreeMap::new();
    for row in std::fs::read_to_string(scene.with_extension("cells.tsv")).unwrap().lines().skip(1) {
        let [layer, x, y, tile] = Vec::from_iter(row.splitn(4, '\t'))[..] else { panic!("{row}") };
        let name = names.entry(layer.to_owned()).or_insert_with(|| our_layer_name(&map, &text, layer));
        let own = ours.remove(&(name.clone(), x.parse().unwrap(), y.parse().unwrap()));
        assert_eq!(own.as_deref(), Some(tile), "{}: {row}", scene.display());
    }
    assert_eq!(ours.first_key_value(), None, "{} has a cell that Godot lacks", scene.display());
}

/// The share of the opaque pixels of Godot's picture that we draw within 4 levels a channel.
fn agreement_with_godot(scene: &Path) -> f64 {
    let (folder, name) = (Folder::new(), scene.to_str().unwrap());
    let info: serde_json::Value = serde_json::from_str(&folder.run(&["info", "--json", name]).out).unwrap();
    folder.run(&["render", name, "--zoom", &info["tile_width"].to_string(), "-o", "out.png"]);
    let ours = image::open(folder.path("out.png")).expect(name).into_rgba8();

    // A scene with no sprites has only the picture of its tiles.
    let read = |extension: &str| std::fs::read(scene.with_extension(extension));
    let bytes = read("full.png").or_else(|_| read("ref.png")).expect(name);
    // The picture's text has the scene's coordinates of its top left corner.
    let header = png::Decoder::new(std::io::Cursor::new(&bytes)).read_info().unwrap();
    let origin = &header.info().uncompressed_latin1_text.iter().find(|text| text.keyword == "origin").unwrap().text;
    let (left, top) = origin.split_once(',').unwrap();
    let shift = |start: &str, key: &str| start.parse::<i32>().unwrap() - info[key].as_i64().unwrap() as i32;
    let (right, down) = (shift(left, "pixel_x"), shift(top, "pixel_y"));

    let reference = image::load_from_memory(&bytes).unwrap().into_rgba8();
    let opaque = || reference.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] == 255);
    let agreeing = opaque().filter(|&(x, y, pixel)| {
        let own = ours.get_pixel_checked(x.wrapping_add_signed(right), y.wrapping_add_signed(down));
        own.is_some_and(|own| own.0.iter().zip(pixel.0).all(|(a, b)| a.abs_diff(b) <= 4))
    });
    agreeing.count() as f64 / opaque().count() as f64
}

#[test]
#[ignore = "needs TILESCROLL_CORPUS"]
fn every_godot_scene_has_godots_cells_and_matches_its_picture() {
    let corpus = corpus().join("godot");
    let index = std::fs::read_to_string(corpus.join("INDEX.tsv")).unwrap();
    let mut compared = 0;
    for scene in index.lines().skip(1).map(|row| corpus.join(row.split('\t').next().unwrap())) {
        assert_has_godots_cells(&scene);
        if !std::fs::read_to_string(&scene).unwrap().contains("compatibility_mode = true") {
            let share = agreement_with_godot(&scene);
            assert!(share >= 0.99, "{}: {share}", scene.display());
            compared += 1;
        }
    }
    assert!(compared > 0);
}
