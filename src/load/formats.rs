//! The table of formats. A new format is one module, and one row here, which says how its files are recognised when
//! they are opened and when a folder is searched for maps.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::Result;
use serde::de::IgnoredAny;

use super::context::LoadContext;
use super::paths::extension;
use super::text::sniff::{is_grid, is_json_grid};
use super::{LoadOptions, encoding, git, godot, image_map, images, ldtk, rexpaint, text, tiled};
use crate::error::{Error, ErrorKind};
use crate::map::Map;

/// How much is read at each end of a file to tell what it is.
pub(super) const SNIFFED_BYTES: usize = 4096;

/// The file that was opened, as its format's loader gets it.
pub(super) struct MapFile<'a> {
    pub path: &'a Path,
    pub bytes: Vec<u8>,
    pub options: &'a LoadOptions,
}

struct FileFormat {
    extensions: &'static [&'static str],
    /// Whether a file is of this format, if its extension is none of the table's.
    recognizes: fn(&Sniffer) -> bool,
    handling: Handling,
    /// Which of a folder's files are maps of this format. A tileset or a sheet opens as a map too, but is not listed.
    in_folder: &'static [Listing],
}

/// A listing says which files of a folder are maps of one format, or may be.
struct Listing {
    extensions: &'static [&'static str],
    test: Test,
}

enum Test {
    /// A file has this likelihood if the text at its start and end looks right. With `None` the extension is enough, and
    /// the file is not read.
    Ends {
        looks_right: Option<fn(&str) -> bool>,
        likelihood: Likelihood,
    },
    Whole(WholeFileTest),
}

/// Reads a file, and those that it uses, to judge it. The first path is the folder that is being listed.
type WholeFileTest = fn(&Path, &Path, &mut LoadContext) -> Likelihood;

const fn sure(extensions: &'static [&'static str], looks_right: Option<fn(&str) -> bool>) -> Listing {
    Listing { extensions, test: Test::Ends { looks_right, likelihood: Likelihood::Sure } }
}

const fn likely(extensions: &'static [&'static str], looks_right: Option<fn(&str) -> bool>) -> Listing {
    Listing { extensions, test: Test::Ends { looks_right, likelihood: Likelihood::Likely } }
}

enum Handling {
    Load(fn(MapFile, &mut LoadContext) -> Result<Map>),
    Refuse(ErrorKind, &'static str),
}

const fn read(
    extensions: &'static [&'static str],
    recognizes: fn(&Sniffer) -> bool,
    load: fn(MapFile, &mut LoadContext) -> Result<Map>,
    in_folder: &'static [Listing],
) -> FileFormat {
    FileFormat { extensions, recognizes, handling: Handling::Load(load), in_folder }
}

/// Nearly any text could pass for a map of characters, so other programs' files must be known, to be refused.
const fn refuse(
    extensions: &'static [&'static str],
    recognizes: fn(&Sniffer) -> bool,
    why: &'static str,
) -> FileFormat {
    FileFormat { extensions, recognizes, handling: Handling::Refuse(ErrorKind::Unsupported, why), in_folder: &[] }
}

/// The first format that recognises a file wins.
const FORMATS: &[FileFormat] = &[
    read(
        &["tscn", "escn"],
        |file| file.starts_with(&["[gd_scene"]),
        godot::load,
        &[Listing { extensions: &["tscn", "escn"], test: Test::Whole(godot::likelihood) }],
    ),
    refuse(&["scn", "res"], |file| file.starts_with(&["RSRC", "RSCC"]), godot::BINARY),
    refuse(
        &["tres"],
        |file| file.starts_with(&["[gd_resource"]),
        "this is a Godot resource: open a scene that uses it",
    ),
    refuse(&["godot"], |_| false, "this is a Godot project's own file: open its folder, or one of its scenes"),
    refuse(
        &["p8"],
        |file| file.starts_with(&["pico-8 cartridge"]),
        "this is a PICO-8 cartridge, which tilescroll does not read",
    ),
    refuse(&["tic"], |_| false, "this is a TIC-80 cartridge, which tilescroll does not read"),
    refuse(
        &["rxdata", "rvdata", "rvdata2", "lmu"],
        |file| file.starts_with(&["\x0aLcfMapUnit"]) || file.has_keys(&["tilesetId", "data"]),
        "this is an RPG Maker file, which tilescroll does not read",
    ),
    refuse(
        &["ogmo", "oel", "oep"],
        |file| file.has_keys(&["ogmoVersion"]) || file.has_keys(&["offsetX", "offsetY", "layers"]),
        "this is an Ogmo Editor file, which tilescroll does not read",
    ),
    refuse(
        &["yy", "yyp", "gmx"],
        |file| file.has_keys(&["resourceType"]),
        "this is a GameMaker file, which tilescroll does not read",
    ),
    refuse(
        &["unity", "prefab"],
        |file| file.starts_with(&["%YAML"]) && file.head.contains("unity3d"),
        "this is a Unity file, which tilescroll does not read",
    ),
    refuse(&["pyxel"], is_pyxel_edit, "this is a Pyxel Edit file, which tilescroll does not read"),
    refuse(&[], is_flare, "this is a Flare map, which tilescroll does not read: open it in Tiled, and save it as TMX"),
    refuse(
        &["tbin", "tide"],
        |file| file.starts_with(&["tBIN10"]),
        "this is a tIDE or tBIN map, which tilescroll does not read: open the .tbin in Tiled, and save it as TMX",
    ),
    refuse(
        &["npy", "npz"],
        |file| file.bytes.starts_with(b"\x93NUMPY"),
        "this is a numpy .npy or .npz array, which tilescroll does not read: write it with numpy.savetxt",
    ),
    refuse(&["xlsx", "xls", "ods"], |_| false, "this is a spreadsheet's own format: save it as CSV"),
    refuse(&["zip"], |file| file.starts_with(&["PK\x03\x04"]), "this is a ZIP archive: unpack it"),
    refuse(
        &["svg"],
        |file| file.starts_with(&["<"]) && file.head.contains("<svg"),
        "this is an SVG drawing, which tilescroll does not read",
    ),
    refuse(&["tiled-project", "tiled-session"], |_| false, "this is a Tiled project's own file: open one of its maps"),
    refuse(
        &["ldtkl"],
        |file| file.has_keys(&["layerInstances"]),
        "this is one level of an LDtk project: open the .ldtk file",
    ),
    FileFormat {
        extensions: &["toml"],
        recognizes: |_| false,
        handling: Handling::Refuse(ErrorKind::NotAMap, "this is a tileset, not a map"),
        in_folder: &[],
    },
    read(
        &["ldtk"],
        |file| file.has_keys(&["defs", "jsonVersion"]) || file.has_keys(&["defs", "levels"]),
        ldtk::load,
        &[sure(&["ldtk"], None), sure(&["json"], Some(has_marks_of_ldtk_project))],
    ),
    read(
        &["world"],
        |file| file.has_keys(&["maps"]) || file.has_keys(&["patterns"]),
        tiled::load_world,
        &[sure(&["world"], None)],
    ),
    read(
        &["tmx", "tmj", "tsx", "tsj", "tx", "tj"],
        is_tiled,
        tiled::load,
        &[sure(&tiled::MAP_EXTENSIONS, None), sure(&tiled::GENERIC_EXTENSIONS, Some(has_marks_of_tiled_map))],
    ),
    read(&["xp"], |file| file.bytes.starts_with(b"\x1f\x8b"), rexpaint::load, &[sure(&["xp"], None)]),
    read(&images::EXTENSIONS, |file| images::is_image(file.bytes), image_map::load, &[likely(&["pcx"], None)]),
    read(
        &[],
        |_| true,
        text::load,
        &[
            likely(&["csv", "tsv", "map", "txt", "dat"], Some(is_grid)),
            likely(&["json"], Some(is_json_grid)),
            likely(&["xsb", "sok"], None),
        ],
    ),
];

/// Pyxel Edit exports JSON, XML and plain text, each of which gives the size as `tileswide`.
fn is_pyxel_edit(file: &Sniffer) -> bool {
    let is_xml = file.starts_with(&["<"]) && file.head.contains("<tilemap ") && file.head.contains("tileswide=");
    is_xml || file.starts_with(&["tileswide "]) || file.has_keys(&["tileswide", "layers"])
}

/// A Flare map is an INI file. Its layers are tables of numbers, one of which would pass for the whole map.
fn is_flare(file: &Sniffer) -> bool {
    ["[header]", "width=", "height="].iter().all(|start| file.head.lines().any(|line| line.starts_with(start)))
}

fn is_tiled(file: &Sniffer) -> bool {
    // A map of characters may start with `<` too, but it does not go on with a name.
    let is_xml = file.head.strip_prefix('<').is_some_and(|rest| {
        rest.starts_with(['?', '!']) || rest.bytes().take(3).filter(u8::is_ascii_alphabetic).count() == 3
    });
    // Tiled's loader has the best message for a file that is broken, is cut short or has a line above it.
    let has_marks = ["<map ", "\"layers\":", "\"tilewidth\":"].iter().any(|mark| file.head.contains(mark));
    let is_broken = (file.is_json_object() || has_marks) && file.json_keys().is_none();
    is_xml || is_broken || file.has_keys(&["tilewidth"])
}

/// Tiled sorts its JSON keys, so its layers come near the start and its tile size near the end. The start alone must
/// do for a map that was cut short, or it would be passed over instead of reported.
fn has_marks_of_tiled_map(text: &str) -> bool {
    let marks: [&[&str]; _] = [
        &["\"layers\"", "\"tilewidth\""],
        &["\"layers\"", "\"nextobjectid\""],
        &["\"layers\"", "\"infinite\""],
        &["\"tilesets\"", "\"orientation\""],
        &["\"tilelayer\""],
        &["<map ", "tilewidth="],
    ];
    // Pyxel Edit's JSON has layers and a tile size too.
    marks.iter().any(|all| all.iter().all(|mark| text.contains(mark))) && !text.contains("\"tileswide\":")
}

/// Other programs write a `jsonVersion` too, so one of LDtk's own words must come with it.
fn has_marks_of_ldtk_project(text: &str) -> bool {
    let marks = ["\"LDtk Project JSON\"", "\"defaultGridSize\"", "\"worldLayout\""];
    let has_layout = text.contains("\"defs\"") && text.contains("\"levels\"");
    text.contains("\"jsonVersion\"") && (has_layout || marks.iter().any(|mark| text.contains(mark)))
}

/// Looks into a file's content, to tell its format.
struct Sniffer<'a> {
    bytes: &'a [u8],
    /// The head is the start of the file's text, without leading white space.
    head: String,
    json_keys: OnceCell<Option<BTreeMap<String, IgnoredAny>>>,
}

impl<'a> Sniffer<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let head = encoding::decode(bytes[..bytes.len().min(SNIFFED_BYTES)].to_vec()).trim_start().to_owned();
        Self { bytes, head, json_keys: OnceCell::new() }
    }

    fn starts_with(&self, marks: &[&str]) -> bool {
        marks.iter().any(|mark| self.head.starts_with(mark) || self.bytes.starts_with(mark.as_bytes()))
    }

    /// A C array of strings starts as an object does, but has no colon after its first string.
    fn is_json_object(&self) -> bool {
        let after_first_key = || Some(self.head.strip_prefix('{')?.trim_start().strip_prefix('"')?.split_once('"')?.1);
        after_first_key().is_some_and(|rest| rest.trim_start().starts_with(':'))
    }

    /// Returns the keys at the top level, if the file is a JSON object.
    fn json_keys(&self) -> Option<&BTreeMap<String, IgnoredAny>> {
        let parse = || serde_json::from_str(&encoding::decode(self.bytes.to_vec())).ok();
        self.json_keys.get_or_init(|| self.is_json_object().then(parse)?).as_ref()
    }

    fn has_keys(&self, wanted: &[&str]) -> bool {
        self.json_keys().is_some_and(|keys| wanted.iter().all(|key| keys.contains_key(*key)))
    }
}

/// The extension picks the format. If it is none that is known, such as `.json` or `.txt`, the content does.
pub(super) fn load(file: MapFile, context: &mut LoadContext) -> Result<Map> {
    let extension = extension(file.path);
    let sniffer = Sniffer::new(&file.bytes);
    let by_extension = FORMATS.iter().find(|format| format.extensions.contains(&extension.as_str()));
    let format = by_extension.or_else(|| FORMATS.iter().find(|format| (format.recognizes)(&sniffer)));
    match format.expect("the last format takes any file").handling {
        Handling::Load(load) => load(file, context),
        Handling::Refuse(kind, why) => Err(Error::new(kind, why).into()),
    }
}

/// How likely a file that was found in a folder is to be a map. A game's folder also holds sheets, notes and data, and
/// nearly any of those would open.
///
/// ```
/// use tilescroll::load::Likelihood;
///
/// let of = |path: &str| Likelihood::of(path.as_ref(), false, || std::fs::File::open(path));
/// assert_eq!((of("maps/glade/hut.tmx"), of("maps/glade/tiles.png")), (Likelihood::Sure, Likelihood::No));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    /// The file is no map, or is one that must be named to be opened.
    No,
    /// The file has an extension that maps may have, but its content does not look like one.
    Unlikely,
    /// The file looks like a grid of numbers or characters.
    Likely,
    /// The file is an editor's map, or a grid that has a glyph tileset.
    Sure,
}

impl Likelihood {
    /// Judges a file. `has_tileset` says whether a glyph tileset of the same name lies beside it. `open` is called only
    /// if the extension leaves doubt, and then only the file's two ends are read.
    pub fn of<F: Read + Seek>(path: &Path, has_tileset: bool, open: impl Fn() -> io::Result<F>) -> Self {
        let ends = OnceCell::new();
        let passes = |test: fn(&str) -> bool| {
            // A Git LFS pointer may stand for a map, and must then be reported.
            let is_map = |text: &str| git::is_lfs_pointer(text.as_bytes()) || (test(text) && !is_refused(text));
            ends.get_or_init(|| open().and_then(ends_of)).as_deref().is_ok_and(is_map)
        };
        let judge = |listing: &Listing| match listing.test {
            Test::Ends { likelihood: Self::Likely, .. } if has_tileset => Self::Sure,
            Test::Ends { looks_right, likelihood } if looks_right.is_none_or(passes) => likelihood,
            _ => Self::Unlikely,
        };
        listings_for(path).map(judge).max().unwrap_or(Self::No)
    }

    /// Whether only the whole file can show if it is a map, as with a Godot scene. [`Self::of`] calls such a file unlikely,
    /// and [`Loader::likelihood`](super::Loader::likelihood) judges it.
    pub fn needs_reading(path: &Path) -> bool {
        whole_file_test(path).is_some()
    }
}

fn listings_for(path: &Path) -> impl Iterator<Item = &'static Listing> {
    let extension = extension(path);
    FORMATS.iter().flat_map(|format| format.in_folder).filter(move |it| it.extensions.contains(&extension.as_str()))
}

pub(super) fn whole_file_test(path: &Path) -> Option<WholeFileTest> {
    listings_for(path).find_map(|listing| if let Test::Whole(test) = listing.test { Some(test) } else { None })
}

/// Whether a text is recognised as another program's file.
fn is_refused(text: &str) -> bool {
    let sniffer = Sniffer::new(text.as_bytes());
    FORMATS.iter().any(|format| matches!(format.handling, Handling::Refuse(..)) && (format.recognizes)(&sniffer))
}

/// Reads the start of a file, followed by its end.
fn ends_of(mut file: impl Read + Seek) -> io::Result<String> {
    const LENGTH: u64 = SNIFFED_BYTES as u64;
    let mut ends = Vec::new();
    file.by_ref().take(LENGTH).read_to_end(&mut ends)?;
    let size = file.seek(SeekFrom::End(0))?;
    file.seek(SeekFrom::Start(size.saturating_sub(LENGTH).max(LENGTH)))?;
    file.take(LENGTH).read_to_end(&mut ends)?;
    Ok(String::from_utf8_lossy(&ends).into_owned())
}
