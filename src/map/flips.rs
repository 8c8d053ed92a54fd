//! How a tile is mirrored or turned.

use crate::geometry::{ExactPoint, ExactSize, Transform, UnitSquare, upright};

/// How a tile is mirrored or turned, as Tiled has it.
///
/// ```
/// use tilescroll::map::Flips;
///
/// let half_turn = Flips::ACROSS | Flips::DOWN;
/// assert!(half_turn.has(Flips::DOWN));
/// assert_eq!(half_turn ^ Flips::DOWN, Flips::ACROSS);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flips(pub(crate) u8);

impl Flips {
    /// As it is in its tileset.
    pub const NONE: Self = Self(0);
    /// Left and right change places.
    pub const ACROSS: Self = Self(8);
    /// Top and bottom change places.
    pub const DOWN: Self = Self(4);
    /// Swaps x and y before the other two. On hexagons it turns by 60 degrees instead.
    pub const DIAGONAL: Self = Self(2);
    /// Turns a hexagon by 120 degrees.
    pub const HEX_120: Self = Self(1);

    /// Whether this is among them.
    pub const fn has(self, flip: Self) -> bool {
        self.0 & flip.0 != 0
    }

    /// Mirrors the unit square in place, across and down.
    pub(crate) fn mirror(self) -> Transform<UnitSquare, UnitSquare> {
        let [x, y] = [Self::ACROSS, Self::DOWN].map(|flip| if self.has(flip) { 1.0 } else { 0.0 });
        upright(ExactPoint::new(x, y), ExactSize::new(1.0 - 2.0 * x, 1.0 - 2.0 * y))
    }
}

/// As `ACROSS | DOWN`.
impl std::fmt::Debug for Flips {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let all =
            [(Self::ACROSS, "ACROSS"), (Self::DOWN, "DOWN"), (Self::DIAGONAL, "DIAGONAL"), (Self::HEX_120, "HEX_120")];
        let names = Vec::from_iter(all.into_iter().filter(|(flip, _)| self.has(*flip)).map(|(_, name)| name));
        formatter.write_str(&if names.is_empty() { "NONE".to_owned() } else { names.join(" | ") })
    }
}

/// Both together.
impl std::ops::BitOr for Flips {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Turns some flips on where they are off, and off where they are on.
impl std::ops::BitXor for Flips {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}
