//! Each worker has its own databases, and the user's are left as they were.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::*;

/// A PostgreSQL server that listens only on a socket in its own folder.
struct Cluster {
    folder: TempDir,
}

impl Cluster {
    fn start() -> Self {
        let cluster = Self { folder: TempDir::new().unwrap() };
        fs::set_permissions(cluster.folder.path(), fs::Permissions::from_mode(0o777)).unwrap();
        succeed(cluster.tool("initdb").args(["-D", "data", "-U", "shop", "-A", "trust", "-N"]));
        let options = format!("-F -k {} -c listen_addresses=''", cluster.host());
        succeed(cluster.tool("pg_ctl").args(["start", "-D", "data", "-l", "log", "-o", &options]));
        cluster
    }

    fn host(&self) -> &str {
        self.folder.path().to_str().unwrap()
    }

    /// PostgreSQL refuses to run as root.
    fn tool(&self, name: &str) -> Command {
        let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let path = std::env::var_os("PATH").unwrap();
        let folders =
            debian.map(|entry| entry.path().join("bin")).chain(std::env::split_paths(&path));
        let mut tools = folders.map(|folder| folder.join(name));
        let tool: PathBuf = tools.find(|tool| tool.exists()).expect("install postgresql");
        let mut command = Command::new("env");
        if succeed(Command::new("id").arg("-u")).trim() == "0" {
            command.args(["runuser", "-u", "postgres", "--"]);
        }
        command.arg(tool).current_dir(self.folder.path());
        command
    }

    fn sql(&self, database: &str, sql: &str) -> String {
        succeed(self.tool("psql").args([
            "-XAtq",
            "-h",
            self.host(),
            "-U",
            "shop",
            database,
            "-c",
            sql,
        ]))
    }

    fn databases(&self) -> String {
        self.sql("postgres", "SELECT datname FROM pg_database WHERE datname ~ '^shop' ORDER BY 1")
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        Run::of(self.tool("pg_ctl").args(["stop", "-D", "data", "-m", "immediate"]));
    }
}

/// It passes only in a database that no other test has written to, and cleans nothing up.
const COMMITTING_TEST: &str = "require 'test_helper'
class NoteTest < ActiveSupport::TestCase
  self.use_transactional_tests = false
  class Archive < ActiveRecord::Base
    self.abstract_class = true
    establish_connection :archive
  end
  test 'a line item is noted once' do
    Archive.connection.execute(\"INSERT INTO notes (cents) VALUES (#{line_items(:mugs).cents})\")
    assert_equal [3600], Archive.connection.select_values('SELECT cents FROM notes')
  end
end
";

pub(super) fn shop_with_an_archive(primary: &str, archive: &str) -> Checkout {
    let shop = rails::shop();
    let paths = "migrations_paths: db/archive_migrate";
    shop.write(
        "config/database.yml",
        format!("test:\n  primary: {{ {primary} }}\n  archive: {{ {archive}, {paths} }}\n"),
    );
    let notes = "create_table('notes', force: :cascade) { |t| t.integer 'cents' }";
    shop.write(
        "db/archive_schema.rb",
        format!("ActiveRecord::Schema.define(version: 0) {{ {notes} }}"),
    );
    shop.write("test/note_test.rb", COMMITTING_TEST).write("mutate.toml", ARITHMETIC);
    shop
}

const TWO_FILES: [&str; 4] = ["--all", "-j2", "app/models/line_item.rb", "app/models/spare.rb"];

pub(super) fn judge(shop: &Checkout, environment: &[(&str, &str)]) {
    shop.write("app/models/spare.rb", "class Spare\n  def self.sum = 2 + 3\nend\n");
    let test = "require 'test_helper'\nclass SpareTest < ActiveSupport::TestCase\n  test('runs') { Spare.sum }\nend";
    shop.write("test/spare_test.rb", test);
    let mut mutate = shop.mutate_command(&TWO_FILES);
    mutate.args([
        "--format",
        "json",
        "--tests",
        "test/note_test.rb",
        "--tests",
        "test/spare_test.rb",
    ]);
    let report = Run::of(mutate.envs(environment.iter().copied())).report();
    assert_eq!(verdicts(&report), ["7 killed", "2 survived"]);
    let notices = report.json["notices"].to_string();
    assert!(!notices.contains("one worker") && !notices.contains("NoteTest"), "{notices}");
}

#[test]
fn postgres_databases_that_are_missing_or_behind_are_made_for_each_worker_and_dropped() {
    let cluster = Cluster::start();
    cluster.sql("postgres", "CREATE DATABASE shop_test");
    cluster.sql("shop_test", "CREATE TABLE orders AS SELECT 'mine' AS customer");
    let server = format!("adapter: postgresql, host: '{}', username: shop", cluster.host());
    let shop = shop_with_an_archive("pool: 5", &format!("{server}, database: shop_archive"));
    require_packages(&shop, &[("pg", "ruby-pg")]);
    shop.write("Gemfile", shop.read("Gemfile").replace("sqlite3", "pg"));

    let url = format!("postgresql://shop@{}/shop_test", cluster.host().replace('/', "%2F"));
    judge(&shop, &[("DATABASE_URL", &url)]);
    assert_eq!(cluster.databases(), "shop_test\n");
    assert_eq!(cluster.sql("shop_test", "SELECT * FROM orders"), "mine\n");
}

fn active_record(file: &Path) -> Checkout {
    let prelude = format!(
        "require 'active_record'
        ActiveRecord::Base.establish_connection(adapter: 'sqlite3', database: {file:?})
        DB = ActiveRecord::Base.connection
        DB.create_table('sums') {{ |t| t.integer 'value' }}"
    );
    let tests = "def test_add
        db = ActiveRecord::Base.connection
        db.execute(\"INSERT INTO sums (value) VALUES (#{Calc.add(2, 3)})\")
        assert_equal [5], db.select_values('SELECT value FROM sums')
      end
      def test_sub = Calc.sub(2, 3)";
    tested(CALC, &prelude, tests)
}

#[test]
fn an_sqlite_file_at_an_absolute_path_is_copied_and_rewound() {
    let outside = TempDir::new().unwrap();
    let file = outside.path().join("sums.sqlite3");
    fs::write(&file, "").unwrap();
    assert_eq!(verdicts(&run(&active_record(&file))), CALC_VERDICTS);
    assert_eq!(fs::read(&file).unwrap(), b"");
}

pub(super) const NOTES: &str =
    "CREATE TABLE notes (owner varchar(9)); INSERT INTO notes VALUES ('mine')";

/// Without its `where`, line 2 deletes every note.
pub(super) fn purging(connection: &str, settings: &str) -> Checkout {
    let library =
        "module Calc\n  def self.purge(owner) = Note.where(owner: owner).delete_all\nend\n";
    let prelude = format!(
        "require 'active_record'\nActiveRecord::Base.establish_connection({connection})
        class Note < ActiveRecord::Base; end"
    );
    let tests = "def test_purge
        %w[a b].each { Note.create!(owner: _1) }
        Calc.purge('a')
        assert_equal %w[b], Note.where(owner: %w[a b]).pluck(:owner)
      ensure
        Note.where(owner: %w[a b]).delete_all
      end";
    let checkout = tested(library, &prelude, tests);
    checkout.write("mutate.toml", format!("operators = ['chain']\n{settings}"));
    checkout
}

fn postgres(cluster: &Cluster, role: &str, database: &str) -> String {
    let host = cluster.host();
    format!("adapter: 'postgresql', host: {host:?}, username: '{role}', database: \"{database}\"")
}

pub(super) fn assert_all_killed(report: &Report) {
    let verdicts = verdicts(report);
    assert!(!verdicts.is_empty() && verdicts.iter().all(|it| it == "2 killed"), "{verdicts:?}");
}

#[test]
fn a_database_called_postgres_is_copied_whoever_connects_to_it() {
    let cluster = Cluster::start();
    cluster.sql("postgres", NOTES);
    let connection = postgres(&cluster, "shop", "postgres");
    let command = "[ruby]\ntest-command = ['ruby', '-Ilib', 'test/calc_test.rb']";
    let bare = tested(
        "module Calc\n  def self.purge = DB.exec(\"DELETE FROM notes WHERE length(owner) > #{3 + 1}\")\nend\n",
        &format!(
            "require 'pg'\nDB = PG.connect(host: {:?}, user: 'shop', dbname: 'postgres')",
            cluster.host()
        ),
        "def test_purge = assert_equal(0, Calc.purge.cmd_tuples)",
    );
    for checkout in [purging(&connection, ""), purging(&connection, command), bare] {
        assert_all_killed(&run(&checkout));
        assert_eq!(cluster.sql("postgres", "SELECT * FROM notes"), "mine\n");
        let copies = "SELECT datname FROM pg_database WHERE datname ~ 'mutate'";
        assert_eq!(cluster.sql("postgres", copies), "");
    }
}

#[test]
fn a_role_that_cannot_create_databases_blocks_unless_setup_makes_one_for_each_worker() {
    let cluster = Cluster::start();
    cluster.sql("postgres", "CREATE ROLE clerk LOGIN");
    cluster.sql("postgres", "CREATE DATABASE shop_test OWNER clerk");
    cluster.sql("shop_test", &format!("SET ROLE clerk; {NOTES}"));
    let connection = postgres(&cluster, "clerk", "shop_test");
    let borrowed = format!("{connection}, database_tasks: false");
    let unrelated = "[sandbox]\nsetup = ['true']";
    for (connection, settings) in [(&connection, ""), (&connection, unrelated), (&borrowed, "")] {
        let message = blocked_message(&run(&purging(connection, settings)), "environment");
        assert!(message.contains("ALTER ROLE \"clerk\" CREATEDB;"), "{message}");
    }

    let own = purging(
        &postgres(&cluster, "clerk", "shop_#{ENV['MUTATE_WORKER']}"),
        "[sandbox]\nsetup = ['sh', 'prepare']",
    );
    let psql = format!("psql -Xq -h {} -U shop postgres", cluster.host());
    let name = "shop_$MUTATE_WORKER";
    own.write(
        "prepare",
        format!("{psql} -c \"DROP DATABASE IF EXISTS {name}\" -c \"CREATE DATABASE {name} TEMPLATE shop_test OWNER clerk\""),
    );
    assert_all_killed(&run(&own));
    assert_eq!(cluster.sql("shop_test", "SELECT * FROM notes"), "mine\n");
}

#[test]
fn a_database_without_tasks_is_copied_as_it_is() {
    let cluster = Cluster::start();
    cluster.sql("postgres", "CREATE DATABASE shop_archive");
    cluster.sql("shop_archive", "CREATE TABLE notes (cents integer)");
    let archive = postgres(&cluster, "shop", "shop_archive");
    let shop = shop_with_an_archive(
        &postgres(&cluster, "shop", "shop_test"),
        &format!("{archive}, database_tasks: false"),
    );
    fs::remove_file(shop.root.join("db/archive_schema.rb")).unwrap();
    shop.write("Gemfile", shop.read("Gemfile").replace("sqlite3", "pg"));
    judge(&shop, &[]);
    assert_eq!(cluster.sql("shop_archive", "SELECT count(*) FROM notes"), "0\n");
}
