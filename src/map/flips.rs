//! How a tile is mirrored or turned.

use crate::geometry::{ExactPoint, ExactSize, Transform, UnitSquare, upright};

/// How a tile is mirrored or turned. The flags are the same as Tiled's.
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
    /// No flip: the tile is drawn as it is in its tileset.
    pub const NONE: Self = Self(0);
    /// A horizontal flip: left and right change places.
    pub const ACROSS: Self = Self(8);
    /// A vertical flip: top and bottom change places.
    pub const DOWN: Self = Self(4);
    /// A diagonal flip: swaps x and y before `ACROSS` and `DOWN` apply. On hexagons it turns by 60 degrees instead.
    pub const DIAGONAL: Self = Self(2);
    /// Turns a hexagon by 120 degrees.
    pub const HEX_120: Self = Self(1);

    /// Whether `flip` is set. If `flip` has several flags, any one of them is enough.
    pub const fn has(self, flip: Self) -> bool {
        self.0 & flip.0 != 0
    }

    /// The transform that applies `ACROSS` and `DOWN` to the unit square. Other flags are ignored.
    pub(crate) fn mirror(self) -> Transform<UnitSquare, UnitSquare> {
        let [x, y] = [Self::ACROSS, Self::DOWN].map(|flip| if self.has(flip) { 1.0 } else { 0.0 });
        upright(ExactPoint::new(x, y), ExactSize::new(1.0 - 2.0 * x, 1.0 - 2.0 * y))
    }

    /// The transform that applies `DIAGONAL`, `ACROSS` and `DOWN` about the point 0,0.
    #[inline]
    pub(crate) fn about_origin<Space>(self) -> Transform<Space, Space> {
        let [x, y] = [Self::ACROSS, Self::DOWN].map(|flip| if self.has(flip) { -1.0 } else { 1.0 });
        if self.has(Self::DIAGONAL) { Transform::new(0.0, y, x, 0.0, 0.0, 0.0) } else { Transform::scale(x, y) }
    }

    /// Combines those of the three flips that are set.
    pub(crate) fn of(across: bool, down: bool, diagonal: bool) -> Self {
        Self(u8::from(across) * Self::ACROSS.0 + u8::from(down) * Self::DOWN.0 + u8::from(diagonal) * Self::DIAGONAL.0)
    }
}

/// Prints the flags by name, as in `ACROSS | DOWN`.
impl std::fmt::Debug for Flips {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let all =
            [(Self::ACROSS, "ACROSS"), (Self::DOWN, "DOWN"), (Self::DIAGONAL, "DIAGONAL"), (Self::HEX_120, "HEX_120")];
        let names = Vec::from_iter(all.into_iter().filter(|(flip, _)| self.has(*flip)).map(|(_, name)| name));
        formatter.write_str(&if names.is_empty() { "NONE".to_owned() } else { names.join(" | ") })
    }
}

/// Combines the flags of both operands.
impl std::ops::BitOr for Flips {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Toggles the flags that the right operand has.
impl std::ops::BitXor for Flips {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}
