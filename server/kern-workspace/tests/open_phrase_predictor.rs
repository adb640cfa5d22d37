use kern_workspace::model_files::open_phrase_predictor;

#[test]
fn unknown_predictor_error_lists_valid_names() {
    let error = open_phrase_predictor("predict-4").err().unwrap();
    assert!(error.to_string().contains("predict-3, surprisal, rests"), "{error}");
}
