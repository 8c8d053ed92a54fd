//! `diff`, searches and the history agree on which object is which.

use tilescroll::Map;
use tilescroll::load::{Disk, Loader};
use tilescroll::search::Location;

use super::{changes, game, with_objects};

/// Numbers objects by their order, as scripts do.
fn numbered(objects: &[&str]) -> String {
    with_objects(&String::from_iter(
        (1..).zip(objects).map(|(id, rest)| format!(r#"<object id="{id}" {rest}</object>"#)),
    ))
}

const BAT: &str = r#"name="Bat" x="0">"#;
const RAT: &str = r#"name="Rat" x="2">"#;
const SIGN: &str = r#"name="Sign" x="4">"#;
const MOVED_BAT: &str = r#"name="Bat" y="2">"#;
const COINS: [&str; 3] = [r#"x="0">"#, r#"x="2">"#, r#"x="4">"#];
const UP: &str = r#"name="Door"><properties><property name="to" value="attic"/></properties>"#;
const DOWN: &str = r#"name="Door"><properties><property name="to" value="cellar"/></properties>"#;

#[test]
fn ids_that_shift_change_nothing_else() {
    type Texts<'a> = &'a [&'a str];
    let cases: [(Texts, Texts, Texts, Option<usize>); 7] = [
        (&[BAT, RAT], &[SIGN, BAT, RAT], &["Sign (id 1) at 2,0: added"], Some(1)),
        (&[BAT, RAT], &[RAT], &["Bat (id 1) at 0,0: removed"], None),
        (&[BAT], &[SIGN, MOVED_BAT], &["Sign (id 1) at 2,0: added", "Bat (id 2) at 0,1: moved from 0,0"], Some(1)),
        (&COINS[1..], &COINS, &["point (id 1) at 0,0: added"], Some(1)),
        (&COINS, &COINS[1..], &["point (id 1) at 0,0: removed"], None),
        (&[DOWN], &[UP, DOWN], &["Door (id 1) at 0,0: added"], Some(1)),
        (&[UP, DOWN], &[SIGN, UP, DOWN], &["Sign (id 1) at 2,0: added"], Some(1)),
    ];
    for (old, new, told, index_of_first) in cases {
        let [old, new] = [old, new].map(numbered);
        assert_eq!(changes(&old, &new), Vec::from_iter(told.iter().map(|line| format!("Events: {line}"))));
        let folder = game();
        let [old, new] = [old, new].map(|text| Map::open(folder.write("maps/a.tmx", text).path("maps/a.tmx")).unwrap());
        assert_eq!(Location::of_object(&old, 0, 0, 0).unwrap().found_again_in(&new).object, index_of_first, "{told:?}");
    }
}

#[test]
fn a_reference_is_compared_by_the_object_that_it_means() {
    let lever = |id: u32| {
        format!(r#"name="Lever" y="2"><properties><property name="frees" type="object" value="{id}"/></properties>"#)
    };
    let old = numbered(&[BAT, &lever(1)]);
    let added = "Events: Sign (id 1) at 2,0: added";
    assert_eq!(changes(&old, &numbered(&[SIGN, BAT, &lever(2)])), [added]);
    assert_eq!(
        changes(&old, &numbered(&[SIGN, BAT, &lever(1)])),
        [added, "Events: Lever (id 3) at 0,1: property frees now refers to another object"]
    );
}

#[test]
fn a_tile_object_with_no_size_is_the_same_with_and_without_its_image() {
    let tileset = r#"<tileset firstgid="9" name="trees"><tile id="0"><image source="land.png"/></tile></tileset>"#;
    let trees = r#"<object gid="9" x="0" y="2"/><object gid="9" x="4" y="2"/>"#;
    let folder = game();
    let path = folder
        .write("maps/a.tmx", with_objects(trees).replace("<objectgroup", &format!("{tileset}<objectgroup")))
        .path("maps/a.tmx");
    let searched = Loader::default().without_images().open(&Disk::default(), &path).unwrap();
    let shown = Map::open(&path).unwrap();
    assert_ne!(searched.objects().next().unwrap().bounds(), shown.objects().next().unwrap().bounds());
    assert_eq!(Location::of_object(&searched, 0, 0, 1).unwrap().found_again_in(&shown).object, Some(1));
}
