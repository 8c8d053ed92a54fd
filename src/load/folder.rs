//! This module loads a folder of numbered images as a tileset.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::context::LoadContext;
use super::images::ImageOptions;
use super::paths::{extension, stem};
use super::place::within;
use super::{images, limits};
use crate::geometry::Size;
use crate::map::{Fit, Picture, TileImages, Tileset};

pub(super) fn load(folder: &Path, context: &mut LoadContext) -> Result<Tileset> {
    let names = within(folder, || numbered(context.reader.list(folder)?))?;
    let mut pictures = foldhash::HashMap::<u32, Picture>::default();
    for (number, name) in names {
        let image = context.image(&folder.join(name), ImageOptions::default());
        pictures.extend(context.tolerate_file("the image", image)?.map(|image| (number, image.into())));
    }
    // The grid takes the commonest shape, at its largest size, so that no tile loses detail.
    let mut sizes: Vec<_> = pictures.values().map(|picture| picture.as_ref().size()).collect();
    // A shape is an aspect ratio, scaled to a whole number so that it can be sorted.
    let shape = |size: &Size<_>| size.width * 1024 / size.height;
    sizes.sort_by_key(|size| (shape(size), size.width));
    let commonest =
        sizes.chunk_by(|a, b| shape(a) == shape(b)).max_by_key(|alike| (alike.len(), alike[alike.len() - 1].width));
    let largest = commonest.map_or(Size::splat(8), |alike| alike.iter().copied().fold(Size::zero(), Size::max));
    let size = within(folder, || limits::tile_size(largest.width, largest.height))?;
    Ok(Tileset { fit: Fit::STRETCH, ..Tileset::of(&stem(folder), size, TileImages::Pictures(pictures)) })
}

/// Picks the image for each number. Of `tile2.png` and `sky2.png`, the one whose pattern more files share wins.
fn numbered(names: Vec<String>) -> Result<BTreeMap<u32, String>> {
    // A family is the files whose names differ only in their last number, such as `tile#`.
    let mut families = BTreeMap::<String, Vec<(u32, String)>>::new();
    for name in names {
        let stem = stem(Path::new(&name)).to_lowercase();
        let through_digits = stem.trim_end_matches(|c: char| !c.is_ascii_digit());
        let prefix = through_digits.trim_end_matches(|c: char| c.is_ascii_digit());
        if let Ok(number) = through_digits[prefix.len()..].parse()
            && images::EXTENSIONS.contains(&extension(Path::new(&name)).as_str())
        {
            families.entry(format!("{prefix}#{}", &stem[through_digits.len()..])).or_default().push((number, name));
        }
    }
    ensure!(!families.is_empty(), "the folder has no numbered images, such as 1.png or tile1.png");
    let mut families: Vec<Vec<(u32, String)>> = families.into_values().collect();
    families.sort_by_key(|family| std::cmp::Reverse(family.len()));
    let mut chosen = BTreeMap::<u32, (usize, String)>::new();
    for family in families {
        for (number, name) in &family {
            let (size, rival) = chosen.entry(*number).or_insert((family.len(), name.clone()));
            ensure!(rival == name || *size > family.len(), "both {rival} and {name} could be tile {number}");
        }
    }
    Ok(chosen.into_iter().map(|(number, (_, name))| (number, name)).collect())
}
