//! A builder for hover text that escapes the user's input.

/// Built both as Markdown and as plain text, for clients without Markdown support.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Markdown {
    markdown: String,
    plain: String,
}

impl Markdown {
    pub fn append_text(self, text: impl AsRef<str>) -> Markdown {
        let plain = replace_line_breaks(text.as_ref());
        let starts_line = self.markdown.is_empty() || self.markdown.ends_with(['\n', ' ']);
        self.append_raw(&escape_markdown(&plain, starts_line), &plain)
    }

    pub fn append_bold(self, text: impl AsRef<str>) -> Markdown {
        let plain = replace_line_breaks(text.as_ref().trim());
        if plain.is_empty() {
            self
        } else {
            self.append_raw(&format!("**{}**", escape_markdown(&plain, false)), &plain)
        }
    }

    pub fn append_code(self, text: impl AsRef<str>) -> Markdown {
        let plain = replace_line_breaks(text.as_ref());
        let max_backtick_run = plain.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let (fence, padding) =
            ("`".repeat(max_backtick_run + 1), if max_backtick_run > 0 { " " } else { "" });
        if plain.is_empty() {
            self
        } else {
            self.append_raw(&format!("{fence}{padding}{plain}{padding}{fence}"), &plain)
        }
    }

    /// Starts a new line of the same paragraph.
    pub fn start_line(self) -> Markdown {
        self.append_separator("  \n", "\n")
    }

    pub fn start_paragraph(self) -> Markdown {
        self.append_separator("\n\n", "\n\n")
    }

    /// Starts an item of a list.
    pub fn start_list_item(self) -> Markdown {
        self.append_separator("\n", "\n").append_raw("- ", "- ")
    }

    /// Appends `next` as a new line of the same paragraph.
    pub fn append_line(self, next: Markdown) -> Markdown {
        self.start_line().append_raw(&next.markdown, &next.plain)
    }

    /// Appends `next` below a horizontal rule.
    pub fn append_section(self, next: Markdown) -> Markdown {
        self.append_separator("\n\n---\n\n", "\n\n").append_raw(&next.markdown, &next.plain)
    }

    pub fn as_markdown(&self) -> &str {
        &self.markdown
    }

    pub fn as_plain_text(&self) -> &str {
        &self.plain
    }

    fn append_separator(self, markdown: &str, plain: &str) -> Markdown {
        if self.markdown.is_empty() { self } else { self.append_raw(markdown, plain) }
    }

    fn append_raw(mut self, markdown: &str, plain: &str) -> Markdown {
        self.markdown += markdown;
        self.plain += plain;
        self
    }
}

fn replace_line_breaks(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}

/// Escapes only characters that could be markup, since some editors display the backslashes.
fn escape_markdown(text: &str, starts_line: bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (index, c) in text.char_indices() {
        let (before, after) = (&text[..index], &text[index + c.len_utf8()..]);
        let is_markup = match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' | '@' => true,
            '#' | '-' | '+' | '=' => starts_line && before.bytes().all(|b| b == b' '),
            ':' => after.starts_with("//"),
            '.' | ')' => {
                let ends_number = !before.is_empty() && before.bytes().all(|b| b.is_ascii_digit());
                let last_three = before.get(index.saturating_sub(3)..).unwrap_or_default();
                last_three.eq_ignore_ascii_case("www")
                    || (starts_line && ends_number && after.starts_with(' '))
            }
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn append_text_escapes_markup() {
        let to_markdown = |text| Markdown::default().append_text(text).markdown;
        assert_eq!(to_markdown("<b>[a](b)</b> *c*"), r"\<b\>\[a\](b)\</b\> \*c\*");
        assert_eq!(to_markdown("# a\n# b"), r"\# a # b");
        assert_eq!(to_markdown("http://a.b www.a.b"), r"http\://a.b www\.a.b");
        assert_eq!(to_markdown("1. Satz"), r"1\. Satz");
        assert_eq!(to_markdown("9.1 bits; f# 62%"), "9.1 bits; f# 62%");
    }

    #[test]
    fn append_code_uses_fence_longer_than_backtick_run() {
        assert_eq!(Markdown::default().append_code("4c``").markdown, "``` 4c`` ```");
    }
}
