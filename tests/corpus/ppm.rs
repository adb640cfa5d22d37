//! `ppm` against IDyOM 1.7, from kern files through `fit` and `analyze`.

use serde_json::Value;

use crate::support::{capture_stdout, list_corpus_files, resolve_shared_path};

/// Trains a model for the reference's `config` if it needs one, and returns the model's name or path.
fn fit_model(config: &Value, output_path: &str) -> String {
    if config["alphabet_from"] == "the tune alone" {
        return "ppm".into();
    }
    let viewpoints = config["sources"].as_array().unwrap().iter().filter_map(Value::as_str);
    let viewpoints = viewpoints.collect::<Vec<_>>().join(",");
    let bounds = ["ltm", "stm"].map(|component| config[component]["order_bound"].as_u64());
    let order = bounds[0].or(bounds[1]).map(|bound| format!("--order={bound}"));
    let mut arguments =
        vec!["fit", "essen/train/europa/sverige", "--model", "ppm", "--out", output_path];
    arguments.extend(["--force", "--memory", config["models"].as_str().unwrap()]);
    arguments.extend(["--viewpoints", &viewpoints].into_iter().chain(order.as_deref()));
    capture_stdout(&arguments);
    output_path.into()
}

#[test]
fn surprisal_and_entropy_match_idyom_vectors() {
    let reference = std::fs::read(resolve_shared_path("reference/idyom-vectors.json")).unwrap();
    let reference: Value = serde_json::from_slice(&reference).unwrap();
    let vectors = reference["vectors"].as_array().unwrap();
    assert_eq!(vectors.len(), 27);
    let (tunes, directory) = (list_corpus_files("essen"), tempfile::tempdir().unwrap());
    let output_path = directory.path().join("ppm.model");
    for vector in vectors {
        let [tune, config] = ["tune", "config"].map(|key| vector[key].as_str().unwrap());
        let model = fit_model(&reference["configs"][config], output_path.to_str().unwrap());
        let file = tunes.iter().find(|file| file.file_stem().unwrap() == tune).unwrap();
        let table = capture_stdout(&[
            "analyze",
            file.to_str().unwrap(),
            "--model",
            &model,
            "--format",
            "tsv",
        ]);
        let rows: Vec<Vec<_>> = table.lines().map(|row| row.split('\t').collect()).collect();
        for (column_name, reference_key) in
            [("midi", "cpitch"), ("surprisal", "ic"), ("entropy", "entropy")]
        {
            let column = rows[0].iter().position(|&name| name == column_name).unwrap();
            let expected = vector[reference_key].as_array().unwrap();
            assert_eq!(rows.len() - 1, expected.len(), "{tune}");
            for (row, expected) in rows[1..].iter().zip(expected) {
                let difference = row[column].parse::<f64>().unwrap() - expected.as_f64().unwrap();
                assert!(
                    difference.abs() < 0.001,
                    "{tune}, {config}: {column_name} is off by {difference}"
                );
            }
        }
    }
}
