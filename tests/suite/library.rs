//! The widget, as another ratatui program uses it.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::Widget;
use tilescroll::{Camera, Colors, Look, Map, MapView, Rgb, TilePos, Tileset};

fn letters() -> MapView {
    let mut tileset = Tileset::new("letters");
    for (number, line) in [(0, "........"), (1, "abcdefgh")] {
        tileset.add_glyphs(number, [line; 4], Rgb(255, 255, 255), Some(Rgb(0, 0, 0))).unwrap();
    }
    let mut map = Map::new(3, 2, tileset);
    (0..6).for_each(|index| map.set_tile(0, TilePos::new(index % 3, index / 3), Some(0)).unwrap());
    MapView::new(map, Look { colors: Colors::None, ..Look::default() })
}

#[test]
fn it_draws_only_in_its_area_and_follows_changes() {
    let (mut view, mut buffer, area) = (letters(), Buffer::with_lines(["########"; 4]), Rect::new(1, 1, 6, 2));
    view.set_camera(Camera::new(5, 3));
    view.render(area, &mut buffer);
    view.map_mut().set_tile(0, TilePos::new(1, 1), Some(1)).unwrap();
    view.render(area, &mut buffer);
    assert_eq!(buffer, Buffer::with_lines(["########", "#......#", "#...abc#", "########"]));
    assert_eq!(view.tile_at(Position::new(4, 2)), Some(TilePos::new(1, 1)));
    assert_eq!(view.tile_at(Position::new(0, 0)), None);
}

#[test]
fn an_upper_layer_shows_the_lower_through_its_gaps() {
    let (mut view, mut buffer, mut tileset) = (letters(), Buffer::empty(Rect::new(0, 0, 8, 1)), Tileset::new("player"));
    tileset.add_glyphs(0, ["   @@   "; 4], Rgb(255, 0, 0), None).unwrap();
    let layer = view.map_mut().add_layer("player", tileset).unwrap();
    view.map_mut().set_tile(layer, TilePos::new(0, 0), Some(0)).unwrap();
    view.render(buffer.area, &mut buffer);
    assert_eq!(buffer, Buffer::with_lines(["...@@..."]));
    view.map_mut().set_visible(layer, false);
    view.render(buffer.area, &mut buffer);
    assert_eq!(buffer, Buffer::with_lines(["........"]));
    assert!(view.map_mut().set_tile(layer, TilePos::new(3, 0), Some(0)).is_err());
}

#[test]
fn any_area_will_do() {
    let mut buffer = Buffer::empty(Rect::new(4, 4, 3, 1));
    for area in [Rect::ZERO, Rect::new(5, 4, 0, 9), Rect::new(50, 50, 9, 9), Rect::new(5, 3, 900, 900)] {
        letters().render(area, &mut buffer);
    }
    assert_eq!(String::from_iter(buffer.content.iter().map(|cell| cell.symbol())), " ..");
}

#[test]
fn cells_and_tiles_convert_both_ways_at_any_zoom() {
    for zoom in [2.0, 5.3, 8.0, 20.0] {
        let mut view = MapView::new(Map::island(), Look { zoom, ..Look::default() });
        view.set_area(Rect::new(7, 3, 80, 40));
        view.center_on(TilePos::new(60, 70));
        for tile in [TilePos::new(60, 70), TilePos::new(59, 71), TilePos::new(61, 69)] {
            assert_eq!(view.tile_at(view.cell_of(tile).unwrap()), Some(tile));
        }
        assert_eq!(view.cell_of(TilePos::new(0, 0)), None);
    }
}

#[test]
fn wide_text_over_the_map_keeps_its_width() {
    let (mut buffer, blank) = (Buffer::empty(Rect::new(0, 0, 4, 1)), Buffer::empty(Rect::new(0, 0, 4, 1)));
    letters().render(buffer.area, &mut buffer);
    buffer.set_string(0, 0, "地", Style::new().bold());
    assert_eq!(Vec::from_iter(blank.diff_iter(&buffer).map(|(x, ..)| x)), [0, 2, 3]);
}
