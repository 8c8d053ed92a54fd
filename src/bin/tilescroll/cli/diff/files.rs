//! This module loads the two files of `diff OLD NEW`.

use std::path::Path;

use anyhow::Result;
use tilescroll::load::Reader;
use tilescroll::map::{Map, Problem};

use super::versions::{Versions, both};
use crate::source::{MapSource, Recorder, Source};

/// Loads a source's two maps, as if they lay at `place` if that is given. The recorder learns which files were read.
pub(super) fn load(source: &Source, place: Option<&Path>, all: &Recorder) -> Result<Versions> {
    let load = |index: usize, place: Option<&Path>| {
        let recorder = source.recorder();
        (load_as(source, &source.maps[index], place, &recorder), recorder)
    };
    let ((old, old_recorder), (new, new_recorder)) = both(|| load(0, place), || load(1, place));
    all.absorb(new_recorder);
    all.absorb(old_recorder);
    let mut sides = [old?, new?];
    // A copy that lies elsewhere, or comes through a pipe, finds its tilesets beside the other version.
    // A broken file is never replaced in that way, or two maps that differ would be called the same.
    let is_missing = |problem: &&Problem| matches!(problem, Problem::MissingFile(_));
    let lacks = |side: &Option<Map>| side.as_ref().map(|map| map.problems().iter().filter(is_missing).count());
    for (index, other) in [(0, 1), (1, 0)].into_iter().filter(|_| place.is_none()) {
        if lacks(&sides[index]).zip(lacks(&sides[other])).is_some_and(|(ours, theirs)| ours > theirs) {
            let (again, recorder) = load(index, Some(source.maps[other].path()));
            if let Ok(again) = again
                && lacks(&again) < lacks(&sides[index])
            {
                sides[index] = again;
                all.absorb(recorder);
            }
        }
    }
    let [old, new] = sides;
    Versions::new(old, new)
}

/// Loads a map as if it lay at `place`. The result is `None` for `/dev/null`, which git gives for a file that was added or deleted.
fn load_as(source: &Source, map: &MapSource, place: Option<&Path>, reader: &dyn Reader) -> Result<Option<Map>> {
    if map.path() == Path::new("/dev/null") {
        return Ok(None);
    }
    Ok(Some(match (map, place) {
        (MapSource::Piped { bytes, .. }, Some(place)) => source.loader.parse(reader, place, bytes.clone())?,
        (MapSource::File(path), Some(place)) if path.is_file() => {
            source.loader.parse(reader, place, reader.read(path)?)?
        }
        _ => map.load(&source.loader, reader)?,
    }))
}
