//! Abdallah and Gold's figure 3 as SVG.

use super::{ModelResult, Ranking, SubsetRanking, iter_paper_models};

const PANEL_WIDTH: f64 = 480.0;
const HEIGHT: f64 = 400.0;
const PLOT_LEFT: f64 = 60.0;
const PLOT_RIGHT: f64 = PANEL_WIDTH - 20.0;
const PLOT_TOP: f64 = 44.0;
const PLOT_BOTTOM: f64 = 320.0;

/// A colour for each model, from Okabe and Ito's palette for colour-blind readers.
const COLOURS: [&str; 6] = ["#777777", "#e69f00", "#56b4e9", "#0072b2", "#d55e00", "#009e73"];

/// Renders panel (a) from `rankings` and, unless `subsets` is empty, panel (b) beside it. `subsets` must come from
/// the first ranking's corpus.
pub fn render_plot(rankings: &[Ranking], subsets: &[SubsetRanking]) -> String {
    let (mut width, mut body) = (PANEL_WIDTH, render_range_panel(rankings));
    if let Some(first) = rankings.first().filter(|_| !subsets.is_empty()) {
        let subset_panel = render_subset_panel(&first.corpus, subsets);
        body += &format!("<g transform=\"translate({width})\">\n{subset_panel}</g>\n");
        width += PANEL_WIDTH;
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{HEIGHT}\" \
         viewBox=\"0 0 {width} {HEIGHT}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <title>Variational free energy of six melody models</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}{}</svg>\n",
        render_legend(width)
    )
}

/// Renders a bar for each corpus and model, from the best prior's free energy to the worst prior's.
fn render_range_panel(rankings: &[Ranking]) -> String {
    let results = rankings.iter().flat_map(|ranking| &ranking.results);
    let axis = Axis::from_values(results.flat_map(|result| [result.best, result.worst]));
    let mut svg = axis.render_frame("(a) From the best prior to the worst (lower is better)");
    let group_width = (PLOT_RIGHT - PLOT_LEFT) / rankings.len() as f64;
    let slot_width = group_width / (COLOURS.len() + 1) as f64;
    for (ranking_index, Ranking { corpus, results }) in rankings.iter().enumerate() {
        let left = PLOT_LEFT + group_width * ranking_index as f64;
        if ranking_index > 0 {
            svg += &render_line((left, PLOT_TOP), (left, PLOT_BOTTOM), "#bbb");
        }
        let name = truncate_name(corpus, (group_width / 6.5) as usize);
        svg += &render_text(left + group_width / 2.0, PLOT_BOTTOM + 18.0, "middle", &name);
        for (model_index, (model, colour)) in iter_model_colours().enumerate() {
            let Some(ModelResult { best, worst, .. }) = find_result(results, model) else {
                continue;
            };
            let (centre_x, top) =
                (left + slot_width * (model_index + 1) as f64, axis.bits_to_y(*worst));
            let (width, height) = (slot_width * 0.7, (axis.bits_to_y(*best) - top).max(2.0));
            svg += &format!(
                "<rect x=\"{:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" \
                 fill=\"{colour}\"><title>{model}: {best:.3} to {worst:.3}</title></rect>\n",
                centre_x - width / 2.0
            );
            if slot_width >= 28.0 {
                svg += &render_text(centre_x, top + height + 13.0, "middle", &format!("{best:.2}"));
            }
        }
    }
    svg
}

/// Renders each model's mean free energy against the subset size, on a logarithmic x axis.
fn render_subset_panel(corpus: &str, subsets: &[SubsetRanking]) -> String {
    let results = subsets.iter().flat_map(|subset| &subset.results);
    let axis = Axis::from_values(results.map(|result| result.best));
    let mut svg =
        axis.render_frame(&format!("(b) Random subsets of {}", truncate_name(corpus, 32)));
    let max_size = subsets.iter().map(|subset| subset.size).fold(2, usize::max) as f64;
    let size_to_x = |size: usize| {
        PLOT_LEFT + 15.0 + (PLOT_RIGHT - PLOT_LEFT - 30.0) * (size as f64).log(max_size)
    };
    for subset in subsets {
        svg += &render_text(
            size_to_x(subset.size),
            PLOT_BOTTOM + 18.0,
            "middle",
            &subset.size.to_string(),
        );
    }
    let centre_x = PLOT_LEFT.midpoint(PLOT_RIGHT);
    svg += &render_text(centre_x, PLOT_BOTTOM + 36.0, "middle", "melodies in a subset");
    for (model, colour) in iter_model_colours() {
        let mut points = Vec::new();
        for SubsetRanking { size, results } in subsets {
            let Some(ModelResult { best, .. }) = find_result(results, model) else { continue };
            let (x, y) = (size_to_x(*size), axis.bits_to_y(*best));
            points.push(format!("{x:.1},{y:.1}"));
            svg += &format!(
                "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3\" fill=\"{colour}\">\
                 <title>{model} on {size}: {best:.3}</title></circle>\n"
            );
        }
        svg += &format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.8\"/>\n",
            points.join(" ")
        );
    }
    svg
}

fn render_legend(width: f64) -> String {
    const ENTRY_WIDTH: f64 = 74.0;
    let (left, y) = ((width - ENTRY_WIDTH * COLOURS.len() as f64) / 2.0, HEIGHT - 26.0);
    let entries = iter_model_colours().enumerate().map(|(model_index, (model, colour))| {
        let x = left + ENTRY_WIDTH * model_index as f64;
        format!("<rect x=\"{x}\" y=\"{y}\" width=\"12\" height=\"12\" fill=\"{colour}\"/>\n")
            + &render_text(x + 16.0, y + 10.0, "start", model)
    });
    entries.collect()
}

/// The y axis, in bits per note. Both limits are multiples of `step`.
struct Axis {
    step: f64,
    min_value: f64,
    step_count: f64,
}

impl Axis {
    fn from_values(values: impl Iterator<Item = f64>) -> Axis {
        let (low, high) =
            values.fold((f64::MAX, 0.0f64), |(low, high), value| (low.min(value), high.max(value)));
        // Add a margin for the label under the lowest bar.
        let low = (low.min(high) - 0.06 * (high - low)).max(0.0);
        let step_candidates =
            (-1..).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
        let step = step_candidates.take(12).find(|step| (high - low) / step <= 9.0).unwrap_or(high);
        let min_value = (low / step).floor() * step;
        Axis { step, min_value, step_count: ((high - min_value) / step).ceil().max(1.0) }
    }

    fn bits_to_y(&self, bits: f64) -> f64 {
        PLOT_BOTTOM
            - (PLOT_BOTTOM - PLOT_TOP) * (bits - self.min_value) / (self.step * self.step_count)
    }

    fn render_frame(&self, title: &str) -> String {
        let mut svg = render_text(PLOT_LEFT, PLOT_TOP - 18.0, "start", title);
        for step_index in 0..=self.step_count as u32 {
            let bits = self.min_value + self.step * f64::from(step_index);
            let (y, colour) =
                (self.bits_to_y(bits), if step_index == 0 { "black" } else { "#e4e4e4" });
            svg += &render_line((PLOT_LEFT, y), (PLOT_RIGHT, y), colour);
            svg += &render_text(PLOT_LEFT - 7.0, y + 4.0, "end", &format!("{bits:.1}"));
        }
        let label = render_text(-PLOT_TOP.midpoint(PLOT_BOTTOM), 22.0, "middle", "bits per note");
        svg + &format!("<g transform=\"rotate(-90)\">{label}</g>\n")
    }
}

fn iter_model_colours() -> impl Iterator<Item = (&'static str, &'static str)> {
    iter_paper_models().map(|kind| kind.name).zip(COLOURS)
}

fn find_result<'a>(results: &'a [ModelResult], model: &str) -> Option<&'a ModelResult> {
    results.iter().find(|result| result.model == model)
}

fn render_line((x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: &str) -> String {
    format!("<path d=\"M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}\" stroke=\"{colour}\"/>\n")
}

fn render_text(x: f64, y: f64, anchor: &str, content: &str) -> String {
    let printable =
        content.replace(|c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}', " ");
    let escaped = printable.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{escaped}</text>\n")
}

fn truncate_name(name: &str, max_length: usize) -> String {
    if name.chars().count() <= max_length {
        return name.to_owned();
    }
    name.chars().take(max_length.saturating_sub(1)).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::comparison::rank_models;
    use crate::progress::ignore_progress;
    use crate::testing::parse_melody;

    #[test]
    fn render_plot_draws_all_models_and_escapes_names() {
        let results = rank_models(&[parse_melody("c d e d c")], &ignore_progress).unwrap();
        let subsets = [SubsetRanking { size: 1, results: results.clone() }];
        let svg = render_plot(&[Ranking { corpus: "<b> & c".into(), results }], &subsets);
        assert_eq!((svg.matches("</rect>").count(), svg.matches("<polyline").count()), (6, 6));
        assert_eq!(svg.matches("&lt;b&gt; &amp; c<").count(), 2);
        assert!(!svg.contains("NaN") && !svg.contains("inf"));
    }
}
