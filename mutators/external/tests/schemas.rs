//! The published schemas are those of the types.

use std::{env, fs};

use mutate_external::protocol::{Reply, Request};
use schemars::schema_for;

#[test]
fn published_schemas_are_generated_from_the_types() {
    for (name, schema) in [("request", schema_for!(Request)), ("reply", schema_for!(Reply))] {
        let path =
            format!("{}/../../schemas/adapter-{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
        let generated = format!("{:#}\n", schema.as_value());
        if env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, &generated).unwrap();
        }
        let published = fs::read_to_string(path).unwrap();
        assert!(
            published == generated,
            "run this test with UPDATE_SCHEMAS=1, and review the change"
        );
    }
}
