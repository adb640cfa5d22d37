//! The types of spine that the parser distinguishes.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpineType {
    /// `**kern`, or a subtype such as `**kern-cf`.
    Kern,
    Lyrics,
    /// Kern syntax in a spine that is not part of the score, such as `**kernyy` or `**mod-kern`.
    InactiveKern,
    /// `**mens`
    Mensural,
    /// Any other type. Its data is not parsed.
    Other,
}

impl SpineType {
    /// `name` is the exclusive interpretation without its `**`.
    pub fn from_name(name: &str) -> SpineType {
        let (base, _subtype) = name.split_once('-').unwrap_or((name, ""));
        match base {
            "kern" => SpineType::Kern,
            "mens" => SpineType::Mensural,
            "text" | "silbe" | "words" | "lyrics" if base == name => SpineType::Lyrics,
            _ if base == "kernyy" || name.ends_with("-kern") => SpineType::InactiveKern,
            _ => SpineType::Other,
        }
    }
}
