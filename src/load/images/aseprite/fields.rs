//! The little-endian fields that an Aseprite file is made of.

use anyhow::{Context, Result};

use super::DAMAGED;
use super::sprite::Size;

/// Reads fields one after another. Reading past the end is an error.
pub(super) struct Fields<'a> {
    rest: &'a [u8],
}

impl<'a> Fields<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    pub fn rest(self) -> &'a [u8] {
        self.rest
    }

    pub fn bytes(&mut self, length: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..length).context(DAMAGED)
    }

    pub fn skip(&mut self, length: usize) -> Result<()> {
        self.bytes(length).map(drop)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.bytes(N)?.try_into()?)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn i16(&mut self) -> Result<i16> {
        self.array().map(i16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn size(&mut self) -> Result<Size> {
        Ok(Size { width: self.u16()?.into(), height: self.u16()?.into() })
    }

    pub fn skip_string(&mut self) -> Result<()> {
        let length = self.u16()?;
        self.skip(length.into())
    }

    /// The fields of a frame or a chunk. Both begin with their length, which counts its own four bytes.
    pub fn block(&mut self) -> Result<Self> {
        let length = self.u32()?.checked_sub(4).context(DAMAGED)?;
        self.bytes(length as usize).map(Self::new)
    }
}
