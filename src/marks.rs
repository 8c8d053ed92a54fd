//! Shapes that point things out on a view of a map.

use std::sync::Arc;

use crate::debug::short_debug;
use crate::map::Layer;

/// Coloured shapes that are drawn over a map without being part of it. [`Diff::marks`](crate::diff::Diff::marks) makes
/// them, and [`Look::marks`](crate::Look::marks) shows them. The default has none, and a clone shares them.
#[derive(Clone, Default)]
pub struct Marks {
    /// Each layer is a grid of flat colours, or a list of shapes.
    pub(crate) layers: Arc<[Layer]>,
}

short_debug!(Marks, |it| { layers: it.layers.len() });
