//! Machine-readable comments: reference records and layout parameters.

/// A reference record such as `!!!OTL: Title`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference<'a> {
    pub key: &'a str,
    pub value: &'a str,
}

/// A local comment such as `!LO:T:n=2:lv`, which applies to the next data token of its spine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayoutComment<'a> {
    /// What it applies to: `T` for a tie, `N` for a note.
    pub category: &'a str,
    parameters: &'a str,
}

impl<'a> Reference<'a> {
    pub fn parse_line(line: &'a str) -> Option<Reference<'a>> {
        let line = line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let (key, value) = line.strip_prefix("!!!")?.trim_start_matches('!').split_once(':')?;
        let key = key.trim_end();
        let is_key = !key.is_empty() && !key.contains([' ', '\t']);
        is_key.then(|| Reference { key, value: value.trim() })
    }

    /// The signifier and its meaning, from a record such as `!!!RDF**kern: i = editorial`.
    pub fn parse_declaration(self) -> Option<(&'a str, &'a str)> {
        let first_length =
            self.value.chars().next().filter(|_| self.key == "RDF**kern")?.len_utf8();
        let length = self.value[first_length..].find(['=', ' ', '\t']);
        let (signifier, remainder) =
            self.value.split_at(length.map_or(self.value.len(), |n| first_length + n));
        Some((signifier, remainder.trim_start().trim_start_matches('=').trim_start()))
    }
}

impl<'a> LayoutComment<'a> {
    pub fn parse_token(token: &'a str) -> Option<LayoutComment<'a>> {
        let remainder = token.strip_prefix("!LO:")?;
        let (category, parameters) = remainder.split_once(':').unwrap_or((remainder, ""));
        Some(LayoutComment { category, parameters })
    }

    /// Each name, with its value if it has one.
    pub fn iter_parameters(self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        self.parameters.split(':').filter(|parameter| !parameter.is_empty()).map(|parameter| {
            parameter.split_once('=').map_or((parameter, None), |(name, value)| (name, Some(value)))
        })
    }
}
