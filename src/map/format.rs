//! What a map was made from.

/// What a map was made from.
///
/// ```
/// use tilescroll::map::Format;
///
/// let map = tilescroll::Map::open("maps/glade/glade.tmx")?;
/// assert_eq!(map.format(), Format::Tiled);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The map was built by a program.
    Code,
    /// A text file of numbers or characters.
    Text,
    /// An image with a palette, whose indexes are tile numbers.
    IndexedImage,
    /// An image without a palette, which has no tile numbers.
    TrueColorImage,
    /// A Tiled map.
    Tiled,
    /// A Tiled world.
    TiledWorld,
    /// An LDtk project.
    Ldtk,
    /// A Godot scene.
    Godot,
    /// A REXPaint image.
    Rexpaint,
    /// A tileset, shown as a map of its tiles.
    Tileset,
}

impl Format {
    /// The format's name for display, such as `tiled world`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Text => "text",
            Self::IndexedImage => "indexed image",
            Self::TrueColorImage => "true-colour image",
            Self::Tiled => "tiled",
            Self::TiledWorld => "tiled world",
            Self::Ldtk => "ldtk",
            Self::Godot => "godot",
            Self::Rexpaint => "rexpaint",
            Self::Tileset => "tileset",
        }
    }
}
