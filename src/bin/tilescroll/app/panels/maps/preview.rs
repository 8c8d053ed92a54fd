//! The picture of one map beside the list, with what is wrong with it.

use std::sync::Arc;

use ratatui::layout::{Margin, Rect};
use tilescroll::{Colors, Glyphs, Look, Map};

use crate::app::overlay::{Overlay, Role, centered};
use crate::app::thumbnail::Thumbnail;
use crate::text::{counted, wrap};

pub(super) struct Preview {
    name: String,
    subject: Option<Subject>,
    fault: Option<String>,
    picture: Option<(PaintedFor, Thumbnail)>,
}

/// The map that a preview shows, and how.
pub(super) struct Subject {
    pub map: Arc<Map>,
    pub look: Look,
}

/// The settings that a thumbnail was painted for. They can change while the list is open, since the terminal's answers
/// may come after the first frame.
#[derive(PartialEq)]
struct PaintedFor {
    room: Rect,
    colors: Colors,
    glyphs: Glyphs,
}

impl Preview {
    pub fn new(name: &str, subject: Option<Subject>, fault: Option<String>) -> Self {
        Self { name: name.to_owned(), subject, fault, picture: None }
    }

    pub fn draw(&mut self, overlay: &mut Overlay, area: Rect, look: &Look) {
        let inside = overlay.panel(area, &self.name);
        if let Some(Subject { map, look: own_look }) = &self.subject {
            let (columns, rows) = map.size();
            let size =
                if map.is_world() { counted(map.levels().len(), "level") } else { format!("{columns}x{rows} tiles") };
            overlay.footer(area, &[&size]);
            let room = area.inner(Margin::new(1, 1));
            let wanted = PaintedFor { room, colors: look.colors, glyphs: look.glyphs };
            self.picture.take_if(|(painted_for, _)| *painted_for != wanted);
            let (_, thumbnail) = self.picture.get_or_insert_with(|| {
                let look = Look { colors: look.colors, glyphs: look.glyphs, ..own_look.clone() };
                (wanted, Thumbnail::new(map.clone(), &look, room.as_size()))
            });
            let size = thumbnail.size();
            thumbnail.draw(overlay.frame, centered(room, size.width.into(), size.height.into()).as_position());
        }
        let lines = self.fault.iter().flat_map(|fault| wrap(fault, inside.width.into()));
        for (text, row) in lines.zip(inside.rows()) {
            overlay.cover(row, overlay.span(&text, Role::Error));
        }
    }
}
