//! This module reads which maps a .world file holds, and where they lie.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::geometry::{Area, AreaExt, ExactPoint, ExactPointExt, MapPixel, Size};
use crate::load::limits;
use crate::load::paths::folder_of;
use crate::load::reader::Reader;

#[derive(Deserialize)]
struct World {
    #[serde(default)]
    maps: Vec<Member>,
    #[serde(default)]
    patterns: Vec<Pattern>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Member {
    pub file_name: String,
    #[serde(default)]
    x: f64,
    #[serde(default)]
    y: f64,
    #[serde(default)]
    width: u32,
    #[serde(default)]
    height: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pattern {
    regexp: String,
    multiplier_x: Option<f64>,
    multiplier_y: Option<f64>,
    #[serde(default)]
    offset_x: f64,
    #[serde(default)]
    offset_y: f64,
}

impl Member {
    /// Returns the map's place in the world, with its size if the world states one.
    pub fn area(&self) -> Area<MapPixel> {
        Area::at(ExactPoint::new(self.x, self.y).nearest(), Size::new(self.width.into(), self.height.into()))
    }
}

pub(super) fn members(reader: &dyn Reader, path: &Path, text: &str) -> Result<Vec<Member>> {
    let World { mut maps, patterns } = serde_json::from_str(text)?;
    for pattern in patterns {
        let regex =
            regex_lite::Regex::new(&pattern.regexp).with_context(|| format!("the pattern {:?}", pattern.regexp))?;
        ensure!(regex.captures_len() == 3, "the pattern {:?} must have two captures, for x and y", pattern.regexp);
        for file_name in reader.list(folder_of(path))? {
            let Some(captures) = regex.captures(&file_name) else { continue };
            let index = |group: usize| captures.get(group).and_then(|found| found.as_str().parse().ok()).unwrap_or(0.0);
            let x = index(1) * pattern.multiplier_x.unwrap_or(1.0) + pattern.offset_x;
            let y = index(2) * pattern.multiplier_y.unwrap_or(1.0) + pattern.offset_y;
            maps.push(Member { file_name, x, y, ..Member::default() });
        }
        limits::LEVELS.check(maps.len() as u64)?;
    }
    limits::LEVELS.check(maps.len() as u64)?;
    ensure!(!maps.is_empty(), "the world has no maps");
    for map in &maps {
        limits::distance(map.x)?;
        limits::distance(map.y)?;
    }
    Ok(maps)
}
