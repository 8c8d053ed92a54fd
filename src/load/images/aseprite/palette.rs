//! The palette of an indexed sprite, and the chunks that change it.

use anyhow::Result;

use super::fields::Fields;

const ENTRY_HAS_NAME: u16 = 1;

#[derive(Clone)]
pub(super) struct ColorTable {
    colors: [[u8; 4]; 256],
    /// Aseprite may write an old chunk beside a new one, for older readers. Only the new one has alpha.
    has_new_chunk: bool,
}

/// How the two kinds of old palette chunk differ.
#[derive(Clone, Copy)]
pub(super) enum ChannelDepth {
    SixBits,
    EightBits,
}

impl ChannelDepth {
    fn to_eight_bits(self, channel: u8) -> u8 {
        match self {
            Self::SixBits => channel << 2 | channel >> 4,
            Self::EightBits => channel,
        }
    }
}

impl ColorTable {
    pub fn transparent() -> Self {
        Self { colors: [[0; 4]; 256], has_new_chunk: false }
    }

    pub fn color(&self, index: u8) -> [u8; 4] {
        self.colors[usize::from(index)]
    }

    pub fn apply_new_chunk(&mut self, mut chunk: Fields) -> Result<()> {
        self.has_new_chunk = true;
        chunk.skip(4)?; // The palette's size.
        let first = chunk.u32()?;
        let last = chunk.u32()?;
        chunk.skip(8)?; // Reserved.
        for index in first..=last {
            let flags = chunk.u16()?;
            self.set(index as usize, chunk.array()?);
            if flags & ENTRY_HAS_NAME != 0 {
                chunk.skip_string()?;
            }
        }
        Ok(())
    }

    /// An old chunk is a list of packets. Each skips some entries, and then sets some.
    pub fn apply_old_chunk(&mut self, mut chunk: Fields, depth: ChannelDepth) -> Result<()> {
        if self.has_new_chunk {
            return Ok(());
        }
        let packet_count = chunk.u16()?;
        let mut index = 0;
        for _ in 0..packet_count {
            index += usize::from(chunk.u8()?);
            let color_count = match chunk.u8()? {
                0 => 256,
                count => usize::from(count),
            };
            for _ in 0..color_count {
                let [red, green, blue] = chunk.array()?.map(|channel| depth.to_eight_bits(channel));
                self.set(index, [red, green, blue, u8::MAX]);
                index += 1;
            }
        }
        Ok(())
    }

    /// A palette may be longer than 256 colours, but no pixel can name the rest.
    fn set(&mut self, index: usize, color: [u8; 4]) {
        if let Some(entry) = self.colors.get_mut(index) {
            *entry = color;
        }
    }
}
