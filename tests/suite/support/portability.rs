//! Refuses any output whose effect differs among real terminals, even where our emulators happen to agree.

use std::ops::Range;

use ratatui::buffer::CellWidth;

/// Where the cursor is, from 0, and the size of the screen, before some output takes effect.
#[derive(Clone, Copy)]
pub struct Place {
    pub column: usize,
    pub row: usize,
    pub columns: usize,
    pub rows: usize,
}

#[derive(Default)]
pub struct Portability {
    /// `None` is the whole screen.
    region: Option<Range<usize>>,
    is_autowrap_off: bool,
    /// The last column has been written, and the cursor has not been given a column since.
    has_hit_edge: bool,
    follows_glyph: bool,
    /// Without one, all terminals leave plain blanks where they erase or shift.
    pub has_background: bool,
}

impl Portability {
    pub fn region(&self, place: Place) -> Range<usize> {
        self.region.clone().unwrap_or(0..place.rows)
    }

    pub fn is_clean(&self) -> bool {
        self.region.is_none() && !self.is_autowrap_off && !self.has_background
    }

    pub fn check_text(&mut self, text: &str, place: Place) {
        self.advance(text.cell_width().into(), place);
        self.follows_glyph = true;
    }

    /// Call it after the text that it speaks of.
    pub fn check_placeholder(&mut self, ends_with_one: bool, is_in_last_column_of_tmux: bool) {
        assert!(!(is_in_last_column_of_tmux && self.is_autowrap_off), "tmux would join the marks to the wrong cell");
        // A repeat would take only its last mark.
        self.follows_glyph &= !ends_with_one;
    }

    fn advance(&mut self, columns: usize, place: Place) {
        // The probe's test may run over a narrow screen, before any frame has turned autowrap off.
        if self.is_autowrap_off {
            assert!(place.column + columns <= place.columns, "text runs past the right edge");
        }
        self.has_hit_edge = place.column + columns >= place.columns;
    }

    fn follow_colors(&mut self, numbers: &[usize]) {
        self.has_background &= !numbers.is_empty();
        let mut rest = numbers;
        while let [code, tail @ ..] = rest {
            match code {
                0 | 49 => self.has_background = false,
                40..=48 | 100..=107 => self.has_background = true,
                _ => {}
            }
            rest = match (code, tail) {
                (38 | 48 | 58, [5, _, tail @ ..] | [2, _, _, _, tail @ ..]) => tail,
                _ => tail,
            };
        }
    }

    /// `control` is a control character, or an escape sequence without its `ESC`.
    pub fn check_control(&mut self, control: &str, place: Place) {
        let follows_glyph = std::mem::take(&mut self.follows_glyph);
        let region = self.region(place);
        let numbers: Vec<usize> =
            control.get(1..control.len() - 1).unwrap_or("").split(';').flat_map(str::parse).collect();
        let count = numbers.first().copied().unwrap_or(1);
        let is_in_region = region.contains(&place.row);
        let check = |holds: bool, fault: &str| assert!(holds, "{control:?} at {},{}: {fault}", place.column, place.row);
        let check_column =
            |this: &Self| check(!this.has_hit_edge, "after the last column, terminals disagree on the column");
        match control {
            "\r" => self.has_hit_edge = false,
            "\x08" => check_column(self),
            "\n" | "M" => check(is_in_region, "outside the scroll region"),
            "[?7l" | "[?7h" => self.is_autowrap_off = control.ends_with('l'),
            "[c" | "[16t" | "[>c" | "[>0q" | "[?u" | "[6n" | "[>31u" | "[<u" | "[J" | "[2J" => {}
            _ if control.starts_with("]4;")
                || control.starts_with("]8;")
                || control.starts_with("[?")
                || control.ends_with("$v") => {}
            _ => match control.as_bytes()[control.len() - 1] {
                b'm' => self.follow_colors(&numbers),
                b'd' => {}
                b'H' | b'G' => self.has_hit_edge = false,
                b'A' => check(is_in_region && place.row >= region.start + count, "a margin may stop it"),
                b'B' => check(is_in_region && place.row + count < region.end, "a margin may stop it"),
                b'C' | b'D' | b'K' | b'X' => check_column(self),
                b'P' | b'@' => {
                    check_column(self);
                    check(is_in_region, "libvterm ignores it outside the scroll region");
                    check(place.column + count <= place.columns, "Alacritty wipes more if the count is too high");
                }
                b'b' => {
                    check(follows_glyph, "xterm and VTE repeat only a glyph that comes right before");
                    self.advance(count, place);
                }
                b'r' => {
                    self.region = match numbers[..] {
                        [] => None,
                        [top, bottom] if top < bottom && bottom <= place.rows => Some(top - 1..bottom),
                        _ => panic!("{control:?} is not a region everywhere"),
                    };
                    self.has_hit_edge = false;
                }
                _ => check(false, "not known to be safe"),
            },
        }
    }
}
