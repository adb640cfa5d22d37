use kern_workspace::files::decode_text;

#[test]
fn decode_text_accepts_latin_1() {
    assert_eq!(decode_text(b"!! Gr\xfc\xdfe\n**kern\n4c\n*-\n"), "!! Grüße\n**kern\n4c\n*-\n");
}
