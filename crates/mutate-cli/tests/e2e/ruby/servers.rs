//! MariaDB and Redis, each on a socket in a folder of its own.

use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::databases::{NOTES, assert_all_killed, judge, purging, shop_with_an_archive};
use super::*;

struct Server {
    process: Child,
    socket: String,
    _folder: TempDir,
}

impl Server {
    /// `script` runs in the folder, and is to listen on `socket` there.
    fn start(package: &str, script: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("PATH=$PATH:/usr/sbin; {script}")]).current_dir(&folder);
        let process = shell.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let socket = folder.path().join("socket").display().to_string();
        let (mut server, start) = (Self { process, socket, _folder: folder }, Instant::now());
        while UnixStream::connect(&server.socket).is_err() {
            let is_starting =
                server.process.try_wait().unwrap().is_none() && start.elapsed().as_secs() < 120;
            assert!(is_starting, "install {package}");
            std::thread::sleep(Duration::from_millis(20));
        }
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Server {
    /// With a binary log, as MySQL has by default.
    fn mariadb() -> Self {
        let options = "--no-defaults --datadir=$PWD --user=$(id -un) --innodb-log-file-size=4M --innodb-flush-method=nosync";
        let script = format!(
            "mariadb-install-db {options} --skip-test-db --auth-root-authentication-method=normal && exec mariadbd {options} --log-bin=log --skip-networking --socket=$PWD/socket"
        );
        Self::start("mariadb-server", &script)
    }

    fn sql(&self, sql: &str) -> String {
        let arguments = ["--no-defaults", "-uroot", "-NS", &self.socket, "-e", sql];
        succeed(Command::new("mariadb").args(arguments))
    }

    fn redis() -> Self {
        Self::start("redis-server", "exec redis-server --port 0 --unixsocket socket --save ''")
    }

    fn ask(&self, words: &str) -> String {
        succeed(Command::new("redis-cli").args(["-s", &self.socket]).args(words.split(' ')))
    }
}

#[test]
fn mysql_databases_are_made_for_each_worker_and_dropped() {
    let server = Server::mariadb();
    let sql = |sql: &str| server.sql(sql);
    sql(
        "CREATE DATABASE shop_test; CREATE TABLE shop_test.mine AS SELECT 7 AS n; CREATE VIEW shop_test.seen AS SELECT n FROM shop_test.mine",
    );
    let settings = format!("adapter: mysql2, username: root, socket: '{}'", server.socket);
    let shop = shop_with_an_archive(
        &format!("{settings}, database: shop_test"),
        &format!("{settings}, database: shop_archive"),
    );
    require_packages(&shop, &[("mysql2", "ruby-mysql2")]);
    shop.write("Gemfile", shop.read("Gemfile").replace("sqlite3", "mysql2"));

    judge(&shop, &[]);
    assert_eq!(
        sql("SHOW DATABASES LIKE 'shop%'; SHOW TABLES FROM shop_test"),
        "shop_test\nmine\nseen\n"
    );
}

#[test]
fn a_mysql_account_that_cannot_create_databases_blocks_until_it_has_the_grant_that_is_named() {
    let server = Server::mariadb();
    server.sql(&format!(
        "CREATE DATABASE shop; USE shop; {NOTES};
        CREATE TRIGGER lower BEFORE INSERT ON notes FOR EACH ROW SET NEW.owner = lower(NEW.owner);
        CREATE USER clerk@localhost; GRANT ALL ON shop.* TO clerk@localhost"
    ));
    let socket = &server.socket;
    let checkout = purging(
        &format!("adapter: 'mysql2', socket: {socket:?}, username: 'clerk', database: 'shop'"),
        "",
    );
    let message = blocked_message(&run(&checkout), "environment");
    let grant = &message[message.find("GRANT").expect(&message)..=message.find(';').unwrap()];
    server.sql(grant);

    let report = run(&checkout);
    assert_all_killed(&report);
    assert!(report.json["notices"].to_string().contains("lacks the trigger `lower`"));
    server.sql("SET GLOBAL log_bin_trust_function_creators = 1");
    assert!(!run(&checkout).notices().contains(&"incomplete_copy"));
    assert_eq!(server.sql("SELECT * FROM shop.notes; SHOW DATABASES LIKE 'shop%'"), "mine\nshop\n");
}

#[test]
fn a_lua_script_with_a_mutated_pattern_spares_the_users_keys() {
    let server = Server::redis();
    server.ask("mset session mine");
    let library = r#"require 'redis'
module Calc
  PURGE = "for _, key in ipairs(redis.call('keys', ARGV[1])) do redis.call('del', key) end"
  def self.store = Redis.new
  def self.purge = store.eval(PURGE, [], [prefix + '*'])
  def self.purge_by_digest = store.evalsha(store.script(:load, PURGE), [], [prefix + '*'])
  def self.prefix = 'test:'
end
"#;
    let tests = "def test_purge
        %i[purge purge_by_digest].each do |way|
          Calc.store.set('test:a', 1)
          Calc.send(way)
          assert_nil Calc.store.get('test:a')
        end
      end";
    let checkout =
        tested(library, &format!("ENV['REDIS_URL'] = 'unix://{}'", server.socket), tests);
    checkout.write("mutate.toml", "operators = ['operand', 'string']\n");
    assert!(verdicts(&run(&checkout)).contains(&"7 survived".to_owned()));
    assert_eq!(server.ask("get session"), "mine\n");
}

#[test]
fn a_setup_keeps_workers_apart_only_if_they_then_use_different_redis_databases() {
    let server = Server::redis();
    for (database, is_shared) in [("0", true), ("ENV['MUTATE_WORKER'].to_i", false)] {
        let prelude = format!(
            "require 'redis'\nSTORE = Redis.new(path: {:?}, db: {database})",
            server.socket
        );
        let test = |name: &str, call: &str| {
            format!(
                "def test_{name}
                  STORE.set('turn', mine = rand.to_s)
                  sleep 0.3
                  {call}
                  assert_equal mine, STORE.get('turn')
                end\n"
            )
        };
        let tests = test("add", "assert_equal 5, Calc.add(2, 3)") + &test("sub", "Calc.sub(2, 3)");
        let checkout = tested(CALC, &prelude, &tests);
        checkout.write("mutate.toml", format!("{ARITHMETIC}[sandbox]\nsetup = ['true']"));
        let report = run(&checkout);
        assert_eq!(verdicts(&report), CALC_VERDICTS);
        let notices = report.json["notices"].to_string();
        assert_eq!(notices.contains("would share the Redis database 0"), is_shared, "{notices}");
        assert!(!report.notices().contains(&"flaky_test"), "{notices}");
    }
}

#[test]
fn workers_take_turns_at_redis_and_no_mutant_touches_the_users_keys() {
    let server = Server::redis();
    let redis = |words: &str| server.ask(words);
    redis("mset visits mine session mine");
    redis("-n 3 set other mine");
    let library = "require 'redis'
module Calc
  def self.store = Redis.new
  def self.spare = Redis.new(db: 2)
  def self.reset = store.scan_each(match: 'test:*') { store.del(_1) }
  def self.visit = store.incr('test:' + 'visits')
  def self.empty = spare.flushdb
end
";
    let tests = "def test_visits\n  Calc.reset\n  Calc.empty\n  assert_equal [1, 2], [Calc.visit, Calc.visit]\nend";
    let checkout =
        tested(library, &format!("ENV['REDIS_URL'] = 'unix://{}'", server.socket), tests);
    require_packages(&checkout, &[("redis", "ruby-redis")]);
    checkout.write("mutate.toml", "operators = ['argument', 'constant', 'operand', 'string']\n");
    let report = run(&checkout);
    assert!(
        verdicts(&report).contains(&"4 survived".to_owned())
            && report.notices().contains(&"one_worker")
    );
    assert_eq!(redis("mget visits session") + &redis("-n 3 get other"), "mine\nmine\nmine\n");
}
