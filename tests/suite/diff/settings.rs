//! No setting of a map is missed, and none is invented by its format.

use std::cell::Cell;

use proptest::prelude::*;
use serde_json::json;
use tilescroll::diff::Diff;
use tilescroll::geometry::{Point, middle_of};
use tilescroll::render::{Rendering, write_png};
use tilescroll::{Look, Map};

use super::{SAME, changes, game, map, with_objects};
use crate::ldtk::{int_grid, project, with_layers};
use crate::support::check;

/// Each `«a|b»` is a choice. The first one of each makes the plain map.
const TILED: &str = r##"<map width="4" height="4" tilewidth="«8|6»" tileheight="8" «|backgroundcolor="#123456"|class="Indoor"»
    «|orientation="isometric"|orientation="staggered"» «|parallaxoriginx="9"»>
  <tileset firstgid="1" name="t" tilewidth="2" tileheight="2" «|tilerendersize="grid"|objectalignment="center"|margin="1"»>
    «|<tileoffset x="1" y="0"/>»<image source="«land|sea».png" «|trans="ff0000"»/>
    <tile id="0" «|type="Rock"»><objectgroup «|color="#ff0000"»><object width="«2|1»" height="2"/></objectgroup></tile>
  </tileset>
  <tileset firstgid="9" name="animated" tilewidth="2" tileheight="2">
    <tile id="0"><image source="land.png"/><animation><frame tileid="«1|0»" duration="9"/></animation></tile>
    <tile id="1"><image source="«sea|land».png"/></tile>
  </tileset>
  <imagelayer name="sky" parallaxx="«0.5|0.25»" «repeatx="1"|repeaty="1"|» «|offsety="3"»><image source="«sea|land».png"/></imagelayer>
  <group name="g" «|opacity="0.5"|tintcolor="#00ff00"|offsetx="2"|visible="0"»>
    <layer name="«ground|soil»"><data encoding="csv">1,«2|1|2147483649»,0,0,0,9,0,0,0,0,0,0,0,0,0,«0|2»</data></layer>
  </group>
  <objectgroup name="things" «|color="#00ff00"» «|draworder="index"» «|opacity="0.4"|offsetx="3"»>
    «|<object id="5" gid="2" x="9" y="20" width="8" height="8"/>»
    <object id="1" gid="«1|2|2147483649»" x="8" y="«20|22»" width="8" height="8" «|opacity="0.3"|rotation="45"|visible="0"»/>
    <object id="«6|5»" gid="2" x="8" y="19" width="8" height="8" «|name="Crate"|type="Crate"»/>
    <object id="2" x="0" y="0" width="30" height="16" «|rotation="10"»>
      <text pixelsize="«8|6»" «|color="#ff0000"» «|halign="right"|valign="bottom"|wrap="1"»>«hi all of you|ho»</text>
    </object>
    <object id="3" x="18" y="18" width="«9|12»" height="9">«|<ellipse/>|<point/>|<polygon points="0,0 9,0 9,9"/>»
      <properties><property name="«gold|coins»" «type="int"|type="float"|» value="«5|6»"/></properties>
    </object>
  </objectgroup>
</map>"##;

const LDTK: &str = r##"{"jsonVersion": "1.5.3", "defaultGridSize": 2, "worldLayout": "Free", "bgColor": "«#000000|#300000»",
  "defs": {
    "layers": [{"uid": 1, "intGridValues": [{"value": 1, "color": "«#00ff00|#0000ff»", "identifier": "«wall|lava»"}]},
      {"uid": 6}, {"uid": 4, "tilePivotX": «0|1»}, {"uid": 5, "parallaxFactorX": «0|0.5»}],
    "tilesets": [{"uid": 2, "identifier": "t", "relPath": "«land|sea».png", "tileGridSize": 2}],
    "entities": [{"uid": 3, "tileRenderMode": "«Stretch|FitInside|Repeat|Cover»", "color": "«#ffffff|#ff00ff»",
      "hollow": «false|true», "tileOpacity": «1|0.5», "renderMode": "«Rectangle|Ellipse»"}]},
  "levels": [{"identifier": "A", "iid": "a", "pxWid": «16|15», "pxHei": 12, "worldX": 0, "worldY": 0, "worldDepth": «0|2»,
    "__bgColor": "«#202020|#404040»", "layerInstances": [
      {"__identifier": "things", "__type": "Entities", "__gridSize": 2, "layerDefUid": 5, "pxOffsetX": «0|1», "entityInstances": [
        {"__identifier": "Key", "iid": "k", "defUid": 3, "px": [«4|5», 4], "width": 8, "height": «6|4», "__pivot": [«0|0.5», 0],
          "__tile": {"tilesetUid": 2, "x": «1|2», "y": 0, "w": 2, "h": 2},
          "fieldInstances": [{"__identifier": "n", "__type": "«Int|Float»", "__value": «1|2|null»}]}]},
      {"__identifier": "tiles", "__type": "Tiles", "__cWid": 2, "__cHei": 1, "__gridSize": 4, "layerDefUid": 4,
        "__tilesetDefUid": 2, "__opacity": «1|0.5», "visible": «true|false»,
        "gridTiles": [{"px": [4, 0], "src": [«0|2», 0]}, {"px": [4, 0], "src": [2, 0], "a": «0.5|1»}]},
      {"__identifier": "walls", "__type": "IntGrid", "__cWid": 2, "__cHei": 1, "__gridSize": «2|3», "layerDefUid": 1,
        "intGridCsv": [1, «0|1»]},
      {"__identifier": "ruler", "__type": "IntGrid", "__cWid": 1, "__cHei": 1, "__gridSize": 2, "layerDefUid": 6, "intGridCsv": [0]}]},
    {"identifier": "B", "iid": "b", "pxWid": 4, "pxHei": 4, "worldX": 12, "worldY": «10|11», "worldDepth": 1,
      "__bgColor": "#ffff00", "layerInstances": []}]}"##;

/// Fills in a template. `choose` gets the index of each choice, and its answer is taken modulo the number of options.
fn filled(template: &str, choose: impl Fn(usize) -> usize) -> String {
    let part = |(index, part): (usize, &str)| {
        let options = Vec::from_iter(part.split('|'));
        options[choose(index / 2) % options.len()].to_owned()
    };
    template.split(['«', '»']).enumerate().map(part).collect()
}

/// Returns the map's pictures, with and without its objects, and what the inspector reads at each place.
fn seen(map: &Map) -> (Vec<u8>, String) {
    let mut pictures = Vec::new();
    for objects in [false, true] {
        let look = Look { zoom: map.full_size_zoom(), objects, ..Look::default() };
        write_png(&mut [Rendering::of_pixels(map, look, map.bounds()).unwrap()], &mut pictures, |_| {}).unwrap();
    }
    let mut words = String::new();
    for level in map.levels() {
        words += &format!("{:?}", level.properties);
        for (layer, pixel) in
            level.layers.iter().flat_map(|it| (0..64).map(move |n| (it, Point::new(n % 8, n / 8) * 4)))
        {
            let pixel = middle_of(pixel);
            let tiles =
                Vec::from_iter(layer.tiles_at(pixel).iter().map(|tile| (tile.id, tile.flips, tile.properties())));
            let objects = layer.objects_at(pixel, level.layout);
            let objects = Vec::from_iter(objects.iter().map(|(_, it)| (it.label(), &it.class, &it.properties)));
            words += &format!("{:?}", (&layer.name, layer.visible, &layer.properties, tiles, objects));
        }
    }
    (pictures, words)
}

#[test]
fn any_edit_that_changes_the_picture_or_the_inspector_is_told() {
    let folder = game();
    for (name, template) in [("maps/a.tmx", TILED), ("maps/a.ldtk", LDTK)] {
        let count = template.matches('«').count();
        let open = |text: &str| Map::open(folder.write(name, text).path(name)).unwrap();
        let visible_edits = Cell::new(0);
        let try_each_edit = |choices: Vec<usize>| {
            let old = open(&filled(template, |index| choices.get(index).copied().unwrap_or(0)));
            assert!(
                Diff::new(&old, &open(&filled(template, |index| choices.get(index).copied().unwrap_or(0)))).is_empty()
            );
            let before = seen(&old);
            for edited in 0..count {
                let text =
                    filled(template, |index| choices.get(index).copied().unwrap_or(0) + usize::from(index == edited));
                let new = open(&text);
                if seen(&new) != before {
                    visible_edits.set(visible_edits.get() + 1);
                    assert!(!Diff::new(&old, &new).is_empty(), "choice {edited} of {text}");
                    assert!(!Diff::new(&new, &old).is_empty(), "choice {edited}, undone, of {text}");
                }
            }
        };
        try_each_edit(Vec::new());
        check(8, prop::collection::vec((0..12_usize).no_shrink(), count), try_each_edit);
        assert!(visible_edits.get() > 5 * count, "{name}: {}", visible_edits.get());
    }
}

#[test]
fn each_setting_is_told_once_and_by_its_name() {
    let sign = r#"<object id="1" name="Sign" width="4" height="2"><text>hi</text></object>"#;
    let key = r#"<object id="2" name="Key" x="1"><properties><property name="n" value="1"/></properties></object>"#;
    let far = r#"<object id="3" name="Far" x="40"/>"#;
    let old = with_objects(&[sign, key, far].concat());
    for (from, to, told) in [
        ("<text", r#"<text bold="1""#, "Sign (id 1) at 0,0: text bold changed from off to on"),
        ("<text", r##"<text color="#0000ff""##, "Sign (id 1) at 0,0: text colour changed from #000000 to #0000ff"),
        (r#"x="1""#, r#"x="1" opacity="0.3""#, "Key (id 2) at 0,0: opacity changed from 100% to 30%"),
        (r#"x="1""#, r#"x="1" rotation="270""#, "Key (id 2) at 0,0: rotated by -90 degrees"),
        ("value=", r#"type="int" value="#, "Key (id 2) at 0,0: the type of property n changed from string to int"),
        (&[sign, key].concat(), &[key, sign].concat(), "Sign (id 1) at 0,0: raised over Key"),
        ("<objectgroup", r##"<objectgroup color="#ff0000""##, "the colour changed from #a0a0a4 to #ff0000"),
        ("<objectgroup", r#"<objectgroup draworder="index""#, "the draw order changed from topdown to index"),
        ("<objectgroup", r#"<objectgroup offsetx="6""#, "the offset changed from 0,0 to 6,0"),
    ] {
        assert_eq!(changes(&old, &old.replace(from, to)), [format!("Events: {told}")]);
    }
    assert_eq!(changes(&old, &with_objects(&[far, sign, key].concat())), SAME);
}

#[test]
fn json_spells_styles_and_types_differently_and_is_the_same() {
    let xml = map(
        r#"<objectgroup name="Events"><object id="1" width="4" height="2" rotation="33.3333"><text bold="1">hi</text>
        <properties><property name="s" value="a"/><property name="f" type="float" value="1.0"/>
        <property name="door" type="class" propertytype="Door"><properties><property name="keys" type="int" value="2"/>
        </properties></property></properties></object></objectgroup>"#,
    );
    let properties = json!([
        {"name": "door", "type": "class", "propertytype": "Door", "value": {"keys": 2}},
        {"name": "f", "type": "float", "value": 1},
        {"name": "s", "type": "string", "value": "a"},
    ]);
    let text = json!({"text": "hi", "bold": true, "kerning": true, "pixelsize": 16});
    let object =
        json!({"id": 1, "width": 4, "height": 2, "rotation": 100.0 / 3.0, "text": text, "properties": properties});
    let layer = json!({"type": "objectgroup", "name": "Events", "draworder": "topdown", "objects": [object]});
    let json = json!({"width": 3, "height": 2, "tilewidth": 2, "tileheight": 2, "layers": [layer]}).to_string();
    assert_eq!(changes(&xml, &json), SAME);
    let told = changes(&xml, &json.replace("Door", "Gate"));
    assert!(told[0].ends_with("the type of property door.keys changed from Door to Gate"), "{told:?}");
}

#[test]
fn the_order_of_ldtk_tiles_counts_just_where_they_overlap() {
    let version = |kind: &str, grid: u32, corners: [[u32; 2]; 2]| {
        let tiles = corners.map(|px| json!({"px": px, "src": [0, 0]}));
        project(with_layers(json!([{
            "__identifier": "L", "__type": kind, "__cWid": 2, "__cHei": 1, "__gridSize": grid, "layerDefUid": 1,
            "__tilesetDefUid": 2, "intGridCsv": [1, 1], "gridTiles": tiles, "autoLayerTiles": tiles,
        }])))
    };
    let swapped = |kind, grid, a, b| changes(&version(kind, grid, [a, b]), &version(kind, grid, [b, a]));
    for kind in ["Tiles", "AutoLayer"] {
        assert_eq!(swapped(kind, 2, [0, 0], [1, 0]), ["A/L: 1 tile changed at 0,0"]);
        assert_eq!(swapped(kind, 2, [0, 0], [2, 0]), SAME);
        // These tiles are on the grid, but are larger than its cells.
        assert_eq!(swapped(kind, 1, [1, 0], [0, 0]), ["A/L: 1 tile changed at 1,0"]);
    }
    assert_eq!(swapped("IntGrid", 2, [0, 0], [1, 1]), ["A/L: its auto-tiles changed in 1 cell"]);
    assert_eq!(swapped("IntGrid", 2, [1, 0], [3, 1]), SAME);
}

#[test]
fn the_colour_of_an_int_grid_value_is_told_with_its_layer() {
    let old = project(with_layers(json!([int_grid()])));
    assert_eq!(changes(&old, &old.replace("#00ff00", "#ff0000")), ["IntGrid: the colour changed for 1 value: 5"]);
}
