//! The kinds of record.

/// The last four kinds have tokens. The first token determines the kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RecordKind {
    Blank,
    /// Text outside any piece.
    Stray,
    /// A line that begins with `!!`, reference records included.
    GlobalComment,
    LocalComment,
    Interpretation,
    Barline,
    Data,
}

impl RecordKind {
    /// The kind of record that a token with this first byte belongs on.
    #[inline]
    pub fn from_first_byte(first_byte: u8) -> RecordKind {
        match first_byte {
            b'!' => RecordKind::LocalComment,
            b'*' => RecordKind::Interpretation,
            b'=' => RecordKind::Barline,
            _ => RecordKind::Data,
        }
    }

    /// The token for a spine that has no content on a record of this kind.
    pub fn get_null_token(self) -> &'static str {
        match self {
            RecordKind::LocalComment => "!",
            RecordKind::Interpretation => "*",
            RecordKind::Barline => "=",
            _ => ".",
        }
    }
}
