//! Opens and paints any bytes as a map. The first byte picks the kind of file.
#![no_main]

use std::fs;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;
use tilescroll::{Look, Map, MapView};

/// The file that is written, and the one that is opened.
const KINDS: [[&str; 2]; 12] = [
    // Its content makes it a table, an array or a map of characters.
    ["a.txt"; 2],
    ["a.tmx"; 2],
    ["a.world"; 2],
    ["a.ldtk"; 2],
    ["a.xp"; 2],
    ["a.pcx"; 2],
    // Its content makes it any image that has a signature. TGA has none.
    ["a.png"; 2],
    ["a.tga"; 2],
    ["a.ase"; 2],
    ["typed.toml", "typed.txt"],
    ["a.tscn"; 2],
    ["tiles.tres", "orchard.tscn"],
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, content)) = data.split_first() else { return };
    let folder = std::env::temp_dir().join(format!("tilescroll-fuzz-{}", std::process::id()));
    if fs::create_dir(&folder).is_ok() {
        fs::write(folder.join("typed.txt"), "0 1 2\n").unwrap();
        fs::write(folder.join("orchard.tscn"), include_bytes!("../maps/orchard/orchard.tscn")).unwrap();
        fs::write(folder.join("tiles.png"), include_bytes!("../maps/orchard/tiles.png")).unwrap();
        fs::write(folder.join("sheet.png"), include_bytes!("../maps/bricks-sky.png")).unwrap();
    }
    let [written, opened] = KINDS[usize::from(choice) % KINDS.len()];
    fs::write(folder.join(written), content).unwrap();
    if let Ok(map) = Map::open(folder.join(opened)) {
        let zoom = [8.0, 0.1, 3.0, 100.0][usize::from(choice) / KINDS.len() % 4];
        let area = Rect::new(0, 0, 9, 5);
        MapView::new(map, Look { zoom, objects: true, ..Look::default() }).render(area, &mut Buffer::empty(area));
    }
});
