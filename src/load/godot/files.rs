//! Reads a scene's files, each once, and follows the references between them.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;
use tscn::{Document, SectionKind, Value};

use super::BINARY;
use super::project::Project;
use super::settings::{Setting, Settings};
use crate::error::{Error, ErrorKind, Place};
use crate::geometry::{ExactSize, MapPixel};
use crate::load::context::LoadContext;
use crate::load::encoding;
use crate::load::limits::{self, Budget};
use crate::load::place::{Locate, within};
use crate::map::{Image, Problem};

/// A parsed `.tscn` or `.tres`.
#[derive(Clone)]
pub(super) struct File {
    pub path: PathBuf,
    pub sections: Arc<[tscn::Section]>,
    /// This list has the indexes of `sections`.
    summaries: Arc<[Summary]>,
    /// The indexes of the `ext_resource` and the `sub_resource` sections, by their ids.
    external: HashMap<String, usize>,
    internal: HashMap<String, usize>,
    pub is_godot_3: bool,
}

/// What is worked out once for each section.
struct Summary {
    /// The line on which the section starts.
    line: usize,
    header_bytes: usize,
    bytes: usize,
    /// The indexes of the settings, sorted by key and then by index.
    by_key: Vec<usize>,
}

/// This tells a section from all others of one load.
pub(super) type SectionKey = (*const File, usize);

/// One section of a file: a node, or a resource.
#[derive(Clone)]
pub(super) struct Section {
    pub file: Rc<File>,
    pub index: usize,
}

impl Section {
    pub fn text(&self) -> &tscn::Section {
        &self.file.sections[self.index]
    }

    pub fn line(&self) -> usize {
        self.file.summaries[self.index].line
    }

    pub fn header_bytes(&self) -> usize {
        self.file.summaries[self.index].header_bytes
    }

    pub fn place(&self) -> Place {
        Place::line(&self.file.path, self.line())
    }

    /// A value in the section's header.
    pub fn field(&self, name: &str) -> Option<Setting<'_>> {
        self.text().field(name).map(|field| Setting { file: &self.file, value: &field.value })
    }

    /// The class of a resource. That of a file's own resource stands in the file's header.
    pub fn class(&self) -> &str {
        let header = if self.text().kind == SectionKind::Resource { &self.file.sections[0] } else { self.text() };
        header.field_str("type").unwrap_or_default()
    }

    /// All the settings, in the file's order.
    pub fn settings(&self) -> impl Iterator<Item = (&str, Setting<'_>)> {
        self.text().props.iter().map(|prop| (prop.key.as_str(), Setting { file: &self.file, value: &prop.value }))
    }

    pub fn key(&self) -> SectionKey {
        (Rc::as_ptr(&self.file), self.index)
    }
}

impl Settings for Section {
    fn get(&self, key: &str) -> Option<Setting<'_>> {
        let (props, by_key) = (&self.text().props, &self.file.summaries[self.index].by_key);
        // Of several settings with one key, the last counts.
        let last = by_key.partition_point(|&index| props[index].key.as_str() <= key).checked_sub(1)?;
        let prop = &props[by_key[last]];
        (prop.key == key).then_some(Setting { file: &self.file, value: &prop.value })
    }
}

/// What `ExtResource(id)` or `SubResource(id)` stands for.
pub(super) enum Reference {
    /// The `ext_resource` section that names another file.
    External(Section),
    Internal(Section),
}

impl Setting<'_> {
    pub fn reference(self) -> Option<Reference> {
        let Value::Call { name, args } = self.value else { return None };
        let id = id_of(args.first()?)?;
        let section =
            |indexes: &HashMap<String, usize>| Some(Section { file: self.file.clone(), index: *indexes.get(&id)? });
        match name.as_str() {
            "ExtResource" => section(&self.file.external).map(Reference::External),
            "SubResource" => section(&self.file.internal).map(Reference::Internal),
            _ => None,
        }
    }
}

/// Godot 3's ids are numbers.
fn id_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_num().map(|number| number.to_string()))
}

/// The files of one load, and what the load has used of the limits on scenes.
pub(super) struct Files<'c, 'a> {
    pub context: &'c mut LoadContext<'a>,
    pub project: Project<'a>,
    /// A file that is broken or binary is `None`.
    parsed: HashMap<PathBuf, Option<Rc<File>>>,
    /// Where each `ext_resource` section leads.
    found: HashMap<SectionKey, Result<PathBuf, PathBuf>>,
    /// The images of the textures that are painted and not read, by their sections.
    pub painted: HashMap<SectionKey, Option<Arc<Image>>>,
    /// Whether each image repeats, in Godot 3.
    repeating: HashMap<PathBuf, bool>,
    viewport: OnceCell<ExactSize<MapPixel>>,
    /// The digests of the resources that have one so far, by their sections.
    pub digests: HashMap<SectionKey, super::digests::Digests>,
    /// How many settings have been listed for a comparison.
    pub listed: usize,
    bytes: Budget,
    equals_signs: Budget,
    used_bytes: Budget,
    /// Tiles, pictures, and the points of their outlines and curves count here.
    pub pictures: Budget,
    /// The bytes of objects and properties count here.
    pub memory: Budget,
}

impl<'c, 'a> Files<'c, 'a> {
    pub fn new(scene: &Path, context: &'c mut LoadContext<'a>) -> Self {
        Self {
            project: Project::of(scene, context.reader),
            context,
            parsed: HashMap::default(),
            found: HashMap::default(),
            painted: HashMap::default(),
            repeating: HashMap::default(),
            viewport: OnceCell::new(),
            digests: HashMap::default(),
            listed: 0,
            bytes: Budget::new(limits::SCENE_BYTES),
            equals_signs: Budget::new(limits::EQUALS_SIGNS),
            used_bytes: Budget::new(limits::USED_BYTES),
            memory: Budget::new(limits::OBJECT_BYTES),
            pictures: Budget::new(limits::SCENE_PICTURES),
        }
    }

    /// Counts a file towards the limits, whether this load parses it or an earlier one has.
    pub fn count_file(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.spend(bytes.len() as u64)?;
        // The parser takes hundreds of bytes for the shortest setting, so settings are counted before it runs.
        self.equals_signs.spend(memchr::memchr_iter(b'=', bytes).count() as u64)
    }

    pub fn parse(&mut self, path: &Path, bytes: Vec<u8>) -> Result<Rc<File>> {
        within(path, || {
            if bytes.starts_with(b"RSRC") || bytes.starts_with(b"RSCC") {
                return Err(Error::new(ErrorKind::Unsupported, BINARY).into());
            }
            self.count_file(&bytes)?;
            let text = encoding::text_of(path, bytes)?;
            let document = Document::parse(&text).map_err(|error| Place::line(path, error.line).error(error.kind))?;
            let file = Rc::new(File::new(path, document)?);
            self.parsed.insert(path.to_owned(), Some(file.clone()));
            Ok(file)
        })
    }

    /// Counts one use of a section. A use may read all of it, so this bounds the time that instances can multiply.
    pub fn count_use(&mut self, section: &Section) -> Result<()> {
        self.used_bytes.spend(section.file.summaries[section.index].bytes as u64).at(|| section.place())
    }

    /// Whether the `.import` file beside an image of Godot 3 lets it repeat.
    pub fn is_imported_to_repeat(&mut self, image: &Path) -> bool {
        *self.repeating.entry(image.to_owned()).or_insert_with(|| {
            let text = self.context.read_text(&image.with_added_extension("import")).unwrap_or_default();
            text.lines().any(|line| matches!(line, "flags/repeat=1" | "flags/repeat=2" | "flags/repeat=true"))
        })
    }

    /// The size of the game's view.
    pub fn viewport(&self, is_godot_3: bool) -> ExactSize<MapPixel> {
        *self.viewport.get_or_init(|| self.project.viewport(is_godot_3))
    }

    /// The file that an `ext_resource` section names. The error is where that file should have been.
    pub fn locate(&mut self, external: &Section) -> Result<PathBuf, PathBuf> {
        let text = external.text();
        let find = || {
            self.project.find(&external.file.path, text.field_str("path").unwrap_or_default(), text.field_str("uid"))
        };
        self.found.entry(external.key()).or_insert_with(find).clone()
    }

    /// Finds a file as [`Self::locate`] does, and reports a problem if it is missing.
    pub fn require(&mut self, external: &Section) -> Option<PathBuf> {
        self.locate(external).map_err(|expected| self.context.report(Problem::MissingFile(expected))).ok()
    }

    /// Reads the scene or the resource that an `ext_resource` section names. One that does not load is reported.
    pub fn open(&mut self, external: &Section) -> Result<Option<Rc<File>>> {
        let Some(path) = self.require(external) else { return Ok(None) };
        if let Some(known) = self.parsed.get(&path) {
            return Ok(known.clone());
        }
        let parsed = super::shared_files::parse(&path, self);
        let file = self.context.tolerate_file("the file", parsed)?;
        self.parsed.insert(path, file.clone());
        Ok(file)
    }

    /// The resource that a setting refers to, in its own file or in another.
    pub fn resource(&mut self, setting: Option<Setting>) -> Result<Option<Section>> {
        let resource = match setting.and_then(Setting::reference) {
            Some(Reference::Internal(section)) => Some(section),
            Some(Reference::External(external)) => self.open(&external)?.and_then(resource_in),
            None => None,
        };
        resource.iter().try_for_each(|resource| self.count_use(resource))?;
        Ok(resource)
    }

    /// The resource that an `ext_resource` section names, if it has been read.
    pub fn resource_if_open(&self, external: &Section) -> Option<Section> {
        resource_in(self.parsed.get(self.found.get(&external.key())?.as_ref().ok()?)?.clone()?)
    }
}

fn resource_in(file: Rc<File>) -> Option<Section> {
    let index = file.sections.iter().rposition(|section| section.kind == SectionKind::Resource)?;
    Some(Section { file, index })
}

impl File {
    /// The last line of a section.
    pub fn end_line(&self, section: usize) -> usize {
        self.summaries.get(section + 1).map_or(usize::MAX, |next| next.line - 1)
    }

    pub fn new(path: &Path, Document { lead, sections }: Document) -> Result<Self> {
        let line_feeds = |text: &String| memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let mut line = 1 + line_feeds(&lead);
        let (mut summaries, mut external, mut internal) = (Vec::new(), HashMap::default(), HashMap::default());
        for (index, section) in sections.iter().enumerate() {
            let header_bytes = header_texts(section).map(String::len).sum();
            limits::HEADER_BYTES.check(header_bytes as u64).at(|| Place::line(path, line))?;
            let mut by_key = Vec::from_iter(0..section.props.len());
            by_key.sort_by_key(|&index| &section.props[index].key);
            let bytes = header_bytes + body_texts(section).map(String::len).sum::<usize>();
            summaries.push(Summary { line, header_bytes, bytes, by_key });
            line += header_texts(section).chain(body_texts(section)).map(line_feeds).sum::<usize>();

            let id = section.field("id").and_then(|field| id_of(&field.value));
            match section.kind {
                SectionKind::ExtResource => external.extend(id.zip(Some(index))),
                SectionKind::SubResource => internal.extend(id.zip(Some(index))),
                _ => {}
            }
        }
        let is_godot_3 =
            sections[0].field("format").and_then(|field| field.value.as_num()).is_some_and(|format| format < 3.0);
        Ok(Self {
            path: path.to_owned(),
            sections: sections.into(),
            summaries: summaries.into(),
            external,
            internal,
            is_godot_3,
        })
    }
}

/// The parser gives no positions, but it keeps the text between all brackets and equals signs.
fn header_texts(section: &tscn::Section) -> impl Iterator<Item = &String> {
    let fields =
        section.fields.iter().flat_map(|it| [&it.sep_before, &it.name, &it.sep_eq, &it.sep_val, &it.value_raw]);
    fields.chain([&section.open_sep, &section.close_sep])
}

fn body_texts(section: &tscn::Section) -> impl Iterator<Item = &String> {
    let props = section.props.iter().flat_map(|it| [&it.lead, &it.key_raw, &it.sep_eq, &it.sep_val, &it.value_raw]);
    props.chain([&section.trailing])
}
