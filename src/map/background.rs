//! What lies behind a map.

use super::{Picture, Rgb};

/// What shows where a map is transparent: a colour, or an image that stays fixed.
///
/// ```
/// use tilescroll::{Background, Rgb};
///
/// assert_eq!(Background::from(Rgb(100, 149, 237)).color(), "cornflowerblue".parse()?);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Background {
    pub(crate) color: Rgb,
    pub(crate) image: Option<Picture>,
}

impl Background {
    /// The background's colour, which is black behind an image.
    pub fn color(&self) -> Rgb {
        self.color
    }
}

impl From<Rgb> for Background {
    fn from(color: Rgb) -> Self {
        Self { color, image: None }
    }
}
