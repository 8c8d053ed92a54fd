//! No public call panics, whatever numbers it is given.

use std::ops::ControlFlow;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use ratatui::layout::{Position, Rect};
use tilescroll::diff::Diff;
use tilescroll::geometry::{self, Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, MapTile, Point, Size};
use tilescroll::load::read_within_limit;
use tilescroll::map::{Flips, Value};
use tilescroll::render::{Rendering, write_png};
use tilescroll::search::{Location, Query};
use tilescroll::{Camera, Glyph, LoadOptions, Look, Map, Marks, Scale, TilePos, Tileset, limits};

use super::{GROUND, huge, load, one_of_each_format, picture, png, sheet, tmx};
use crate::support::check;

#[derive(Clone, Debug)]
struct Numbers {
    whole: [i64; 4],
    exact: [f64; 3],
    index: [usize; 2],
    text: &'static str,
}

impl Numbers {
    fn any() -> impl Strategy<Value = Self> {
        let whole = [i64::MIN, -1 << 44, -1 << 30, -1, 0, 0, 1, 1, 2, 3, (1 << 30) - 1, 1 << 32, 1 << 44, i64::MAX];
        let exact =
            [f64::NAN, f64::NEG_INFINITY, f64::MIN, -1e18, -1.0, 0.0, 1e-300, 1e-9, 0.5, 8.0, 1e18, f64::INFINITY];
        let index = vec![0, 0, 1, 1, 2, usize::MAX];
        let text = ["", "a", "..", "/", "=", "1,0", "tile:-1", "tile:2147483647", "tile:sheet/0", "地\u{301}\x1b\n İ"];
        let whole = prop::array::uniform4(select(whole.to_vec()));
        (
            whole,
            prop::array::uniform3(select(exact.to_vec())),
            prop::array::uniform2(select(index)),
            select(text.to_vec()),
        )
            .prop_map(|(whole, exact, index, text)| Self { whole, exact, index, text })
    }

    fn tile(&self) -> TilePos {
        TilePos::new(self.whole[0], self.whole[1])
    }

    fn area<Space>(&self) -> Area<Space> {
        Area::new(Point::new(self.whole[0], self.whole[1]), Point::new(self.whole[2], self.whole[3]))
    }

    fn size<Space>(&self) -> Size<Space> {
        Size::new(self.whole[2], self.whole[3])
    }

    fn point<Space>(&self) -> ExactPoint<Space> {
        ExactPoint::new(self.exact[0], self.exact[1])
    }

    fn small_pair(&self) -> (u32, u32) {
        (self.whole[2] as u32, self.whole[3] as u32)
    }
}

fn maps() -> Vec<Map> {
    let door = r#"<objectgroup name="doors" parallaxx="0.5"><object id="1" name="a"><polyline points="0,0 0,0 4,1"/>
        <properties><property name="to" type="object" value="1"/></properties></object></objectgroup>"#;
    let grids = [
        r#"orientation="isometric" infinite="1""#,
        r#"orientation="staggered" staggeraxis="x" staggerindex="odd""#,
        r#"orientation="hexagonal" hexsidelength="1" staggeraxis="y" staggerindex="even""#,
        r#"orientation="oblique" skewx="32" skewy="-32""#,
    ];
    let mut maps = one_of_each_format();
    maps.extend(grids.map(|grid| load("map.tmx", &tmx(grid, &format!("{GROUND}{door}")))));
    maps.extend([huge(), Map::new(0, 0, Tileset::new("")), Map::new(0, 9, sheet()), maps[3].clone().emptied(|_| true)]);
    maps.push(Map::with_grid(huge().tile_area(), (8192, 8192), Tileset::builtin()).unwrap());
    maps
}

#[test]
fn a_map_takes_any_numbers() {
    let maps = maps();
    check(10_000, (0..maps.len(), Numbers::any()), |(index, numbers)| {
        let mut map = maps[index].clone();
        change(&mut map, &numbers);
        read(&map, &numbers);
        search(&map, &numbers);
        let diff = Diff::new(&maps[index], &map);
        for layer in &diff.tiles {
            _ = (layer.tiles().count(), layer.regions(), layer.location_of(numbers.area()));
        }
        render(&map, Diff::new(&maps[numbers.index[1] % maps.len()], &map).marks(), &numbers);
        assert!(format!("{map:?}").len() < 300);
    });
}

fn change(map: &mut Map, numbers: &Numbers) {
    let ([layer, level], at, number) = (numbers.index, numbers.tile(), Some(numbers.whole[2] as i32));
    if level == 2 {
        _ = map.add_layer(numbers.text, Tileset::builtin());
    }
    _ = map.set_tile_in_level(level, layer, at, number);
    _ = map.set_tile(layer, at, number);
    _ = map.set_flips(layer, at, Flips::DIAGONAL | Flips::HEX_120);
    _ = map.set_glyph(layer, at, Glyph { symbol: numbers.text.chars().next().unwrap_or('\0'), ..Glyph::CLEAR });
    _ = map.fill(layer, numbers.area(), number);
    _ = map.clear_layer(level);
    map.remove_objects(|_| level == 1);
    map.set_visible(level, false);
    map.bring_to_front(level);
}

fn read(map: &Map, numbers: &Numbers) {
    let ([layer, level], at, pixel, name) = (numbers.index, numbers.tile(), numbers.point(), numbers.text);
    _ = (map.tile(layer, at), map.property(layer, at, name), map.glyph(layer, at), map.tile_in_level(level, layer, at));
    _ = (map.tile_under(layer, pixel), map.tile_at_pixel(pixel), map.tile_center(at), map.contains(at));
    _ = map.collision_shapes(layer, at);
    _ = (map.tiles(layer).filter_map(|(_, tile)| tile.picture()).count(), map.tile_number(layer, name), map.size());
    _ = (map.layer(name), map.level(name), map.objects_at(pixel));
    _ = (map.level_at(pixel), map.only_level(level));
    _ = (map.layout().tile_box(numbers.area().min), map.layout().bounds(numbers.area()));
    for layer in map.layers() {
        _ = (layer.tiles_at(pixel), layer.objects_at(pixel, map.layout()), layer.count(), layer.unknown_numbers());
        _ = layer.grid().map(|grid| (grid.number_at(numbers.area().min), grid.tile(numbers.area().min)));
    }
    for mut object in map.objects().cloned() {
        object.position = pixel;
        object.outline = vec![pixel; level % 3];
        _ = (object.contains(pixel), object.center(), object.tile_in(map.layout()), object.picture());
    }
}

fn search(map: &Map, numbers: &Numbers) {
    let [layer, level] = numbers.index;
    for query in
        [numbers.text.to_owned(), numbers.tile().to_string()].iter().filter_map(|text| text.parse::<Query>().ok())
    {
        _ = query.each_match(map, |_| ControlFlow::<()>::Continue(()));
        _ = query.closeness_of_file(numbers.text.as_ref());
    }
    let mut location = Location::in_level(level, numbers.area());
    (location.layer, location.object) = (Some(layer), Some(0));
    _ = (location.found_again_in(map), Location::of_id(map, level, numbers.text));
    _ = Location::of_object(map, level, layer, 0).map(|object| object.found_again_in(&huge()));
}

fn render(map: &Map, marks: Marks, numbers: &Numbers) {
    let front_level = Some(numbers.index[0]);
    let look = Look { zoom: numbers.exact[2], objects: true, grid: true, front_level, marks, ..Look::default() };
    _ = look.level_at(map, numbers.point());
    let mut scale = Scale::of(map, look.zoom);
    for _ in 0..2 {
        _ = (scale.size_of(map), scale.has_room_for_grid(map));
        _ = (scale.to_cells(numbers.point()), scale.to_pixels(numbers.point()));
        scale.cell = numbers.point().to_vector().to_size();
    }
    _ = Scale::zoom_to_fit(map, numbers.size(), numbers.size());

    let camera = Camera::new(numbers.whole[0], numbers.whole[1]);
    _ = Rendering::new(map, look.clone(), camera, Some(numbers.size()));
    _ = Rendering::new(map, look.clone(), camera, None);
    _ = Rendering::of_pixels(map, look.clone(), numbers.area());
    // Only small pictures are drawn.
    let few_cells = Rendering::new(map, look.clone(), camera, Some(Size::new(3, 2)));
    let one_pixel = Rendering::of_pixels(map, look, Area::at(numbers.area().min, Size::splat(1)));
    for mut rendering in [few_cells, one_pixel].into_iter().flatten().filter(|rendering| rendering.rows() < 9) {
        rendering.print(&mut std::io::sink(), |_| {}).unwrap();
        _ = write_png(&mut [rendering], std::io::sink(), |_| {});
    }
}

#[test]
fn geometry_tilesets_and_loaders_take_any_numbers() {
    let file = png("RG BY");
    check(10_000, Numbers::any(), |numbers| {
        let (area, point) = (numbers.area::<MapPixel>(), numbers.point::<MapPixel>());
        let Numbers { whole: [x, y, ..], text, .. } = numbers;
        _ = (point.containing(), point.nearest(), geometry::middle_of(area.min), Area::around([point, -point]));
        _ = (Area::at(area.min, numbers.size()), area.clip(area), area.overlaps(area), area.exact_center());
        _ = geometry::transform_area(area, &geometry::Transform::<_, MapTile>::scale(point.x, point.y));
        _ = geometry::position_in(numbers.area().min, Rect { x: u16::MAX, y: 0, width: u16::MAX, height: 9 });
        _ = geometry::screen_cell(Position::new(u16::MAX, 0));
        _ = (numbers.tile().moved(x, y).point(), TilePos::all_in(numbers.area()).nth(3), text.parse::<TilePos>());
        let camera = Camera::new(x, y).moved(y, x);
        _ = (camera.coarse(), camera.fine());

        let (a, b) = numbers.small_pair();
        let mut tileset =
            Tileset::from_spaced_sheet(text, &picture("RG BY"), (a, b), x as u32, y as u32).unwrap_or(sheet());
        _ = tileset.add_picture(a, picture("R"));
        _ = tileset.set_animation(b, &[(a, Duration::MAX), (0, Duration::from_millis(x as u64))]);
        tileset.set_property(a, text, Value::Float(point.x));
        _ = tileset.tile(a).property(text).map(|property| (property.as_int(), property.as_float(), property.value()));
        _ = (Map::with_area(numbers.area(), tileset.clone()), Map::with_grid(numbers.area(), (a, b), tileset));

        let files: [(&str, &[u8]); 2] = [(text, b"0,1\n"), ("sheet.png", &file)];
        let options = LoadOptions { tileset: Some("sheet.png".into()), tile_size: Some((a, b)) };
        _ = (Map::from_memory(text, &files), Map::from_memory_with(text, &files, &options));
        _ = limits::OUTPUT.check(x as u64);
        _ = read_within_limit(text.as_bytes(), x as u64);
    });
}
