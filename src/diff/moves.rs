//! Finds the tiles that kept their places, and only went from one layer to another.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::changed_tiles::ChangedTiles;
use super::pairing::Pair;
use super::shift::Shift;
use super::tilesets::TilesetPairs;
use super::{Diff, Edit, LayerChange, LevelPair, OtherChange, stacks};
use crate::geometry::{Area, AreaExt, MapTile, Point, Size};
use crate::map::{Content, Layer, TileGrid, TileRef};

impl<'a> Diff<'a> {
    /// Takes the places at which all changed layers have only traded tiles out of `changes`, and reports the trades.
    pub(super) fn take_moves(
        &mut self,
        level: LevelPair<'a>,
        changes: &mut [(Pair<&'a Layer>, LayerChange<'a>)],
        tilesets: &TilesetPairs,
    ) {
        let is_painted = |layer: &Layer| match &layer.content {
            Content::Tiles(grid) | Content::StackedTiles { grid, .. } => !grid.holds_values && layer.source.is_none(),
            _ => false,
        };
        let mut painted = Vec::from_iter(
            changes
                .iter_mut()
                .filter(|(pair, it)| is_painted(pair.latest()) && it.scene.is_none() && !it.changed.is_empty()),
        );
        if painted.len() < 2 {
            return;
        }
        let mut irregular = HashSet::default();
        for (pair, change) in &painted {
            irregular.extend(pair.before().into_iter().flat_map(|old| stacks::irregular_cells(old, change.shift)));
            irregular.extend(pair.after().into_iter().flat_map(|new| stacks::irregular_cells(new, Default::default())));
        }
        let layers = Vec::from_iter(
            painted.iter().map(|(_, it)| (it.grids, Shift { by: it.shift, period: it.period }, it.layout)),
        );
        // The key is the indexes of the layer that tiles went to and of the one that they came from.
        let mut moves = BTreeMap::<[usize; 2], (usize, Area<MapTile>)>::new();
        let (mut lost, mut trades) = (Vec::new(), Vec::new());
        let is_trade = |at: Point<MapTile>, indexes: &[usize]| {
            lost.clear();
            trades.clear();
            lost.extend(
                indexes
                    .iter()
                    .filter_map(|&from| Some((from, tile_at(layers[from].0.old, layers[from].1.old_place(at))?))),
            );
            for &to in indexes {
                let Some((grid, tile)) = tile_at(layers[to].0.new, at) else { continue };
                let is_it = |&(from, (old_grid, old_tile)): &(usize, (&TileGrid, TileRef))| {
                    from != to
                        && layers[from].2 == layers[to].2
                        && tilesets.is_same_number([old_tile, tile], [&old_grid.tilesets, &grid.tilesets])
                };
                let Some(index) = lost.iter().position(is_it) else { return false };
                trades.push([to, lost.swap_remove(index).0]);
            }
            if !lost.is_empty() || trades.is_empty() || irregular.contains(&at) {
                return false;
            }
            for &trade in &trades {
                let (count, area) = moves.entry(trade).or_default();
                (*count, *area) = (*count + 1, area.union(&Area::at(at, Size::splat(1))));
            }
            true
        };
        let mut sets = Vec::from_iter(painted.iter_mut().map(|(_, change)| &mut change.changed));
        let taken = ChangedTiles::take_shared(&mut sets, is_trade);
        for ([to, from], (count, area)) in moves {
            let (to, from) = (&painted[to].1, &painted[from].1);
            let change = level.change(Some(to.layer), Edit::TilesMovedFrom(from.layer, count));
            self.other.push(OtherChange { location: Some(to.location_of(area)), ..change });
        }
        self.marked_tiles
            .extend(painted.iter().zip(taken).map(|((_, change), changed)| LayerChange { changed, ..*change }));
    }
}

fn tile_at(grid: Option<&TileGrid>, at: Point<MapTile>) -> Option<(&TileGrid, TileRef)> {
    grid.map(|grid| (grid, grid.numbers.get(at))).filter(|(_, tile)| !tile.is_empty())
}
