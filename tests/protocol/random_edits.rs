//! Fuzz tests with seeded edit sequences. `FUZZ_ROUNDS` raises the number of seeds.

use rand::prelude::*;
use serde_json::{Value, json};
use test_fixtures::{choose_deletion_length, choose_fragment, generate_long_tune, iter_seeds};

use crate::buffer::Buffer;
use crate::client::{Client, make_position};
use crate::{
    DUET, TUNE, URI, filter_errors, make_full_range_params, request_actions, start_with_document,
};

fn collect_responses(client: &mut Client, uri: &str, buffer: &Buffer) -> Vec<String> {
    let mut responses = vec![
        json!(client.wait_for_diagnostics(uri)),
        client.request_document("inlayHint", uri, make_full_range_params()),
    ];
    for method in ["documentSymbol", "foldingRange", "codeLens", "semanticTokens/full"] {
        responses.push(client.request_document(method, uri, json!({})));
    }
    let line_count = buffer.get_line_ranges().len();
    responses.push(
        client.request_document(
            "kern/overlay",
            uri,
            json!({"firstLine": 1, "lastLine": line_count}),
        )["voices"]
            .take(),
    );
    for line in (0..line_count).step_by(1 + line_count / 40) {
        for method in ["hover", "documentHighlight"] {
            responses.push(client.request_document(
                method,
                uri,
                json!({"position": make_position(line, 1)}),
            ));
        }
    }
    responses.iter().map(|response| response.to_string().replace(uri, "")).collect()
}

#[test]
fn incremental_results_match_newly_opened_document() {
    for (seed, mut rng) in iter_seeds(8) {
        let texts =
            [TUNE.into(), DUET.into(), DUET.replace('\n', "\r\n"), generate_long_tune(&mut rng)];
        let mut buffer = Buffer::new(&texts[seed as usize % texts.len()]);
        let mut client = start_with_document(&buffer.to_text());
        for _ in 0..25 {
            let start = buffer.floor_boundary(rng.random_range(0..=buffer.0.len()));
            let end = buffer.floor_boundary(start + choose_deletion_length(&mut rng)).max(start);
            let pasted = Buffer(
                buffer.0[buffer.floor_boundary(start / 2)..buffer.floor_boundary(start / 2 + 80)]
                    .into(),
            )
            .to_text();
            let text = &if rng.random_bool(0.1) {
                pasted
            } else {
                choose_fragment(&buffer.to_text(), &mut rng)
            };
            client.change_document(URI, buffer.to_lsp_range(start..end), text);
            let removed = buffer.replace_range(start..end, text);
            if rng.random_bool(0.5) {
                client.request_document("inlayHint", URI, make_full_range_params());
            }
            let end = start + text.encode_utf16().count();
            if rng.random_bool(0.4)
                && (buffer.floor_boundary(start), buffer.floor_boundary(end)) == (start, end)
            {
                client.change_document(URI, buffer.to_lsp_range(start..end), &removed);
                buffer.replace_range(start..end, &removed);
            }
        }
        let actual = collect_responses(&mut client, URI, &buffer);
        client.open_document("file:///fresh.krn", &buffer.to_text());
        let expected = collect_responses(&mut client, "file:///fresh.krn", &buffer);
        assert_eq!(actual.iter().zip(&expected).find(|(a, b)| a != b), None, "seed {seed}");
    }
}

#[test]
fn code_action_edits_produce_valid_kern() {
    let mut applied_count = 0;
    for (seed, mut rng) in iter_seeds(16) {
        let texts = [TUNE.into(), DUET.into(), DUET.replace('\n', "\r\n"), DUET.trim_end().into()];
        let text: &String = &texts[seed as usize % texts.len()];
        let (buffer, mut client) = (Buffer::new(text), start_with_document(text));
        let start = buffer.floor_boundary(rng.random_range(0..=buffer.0.len()));
        let end = buffer.floor_boundary(start + *[0, 0, 90].choose(&mut rng).unwrap()).max(start);
        for action in request_actions(&mut client, buffer.to_lsp_range(start..end), Value::Null) {
            let action = client.send_request("codeAction/resolve", action);
            if action["edit"].is_null() {
                client.wait_for_notification("window/showMessage");
                continue;
            }
            let (edited, uri) =
                (buffer.apply_edit(&action["edit"]), format!("file:///{applied_count}.krn"));
            let context = format!("seed {seed}, {}:\n{edited}", action["title"]);
            client.open_document(&uri, &edited);
            assert_eq!(
                filter_errors(&client.wait_for_diagnostics(&uri)),
                [&Value::Null; 0],
                "{context}"
            );
            if text.contains('\r') {
                assert!(!edited.replace("\r\n", "").contains(['\r', '\n']), "{context}");
            }
            applied_count += 1;
        }
    }
    assert!(applied_count >= 150, "{applied_count} actions");
}
