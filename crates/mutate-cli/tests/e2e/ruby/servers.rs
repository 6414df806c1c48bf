//! MariaDB and Redis, each on a socket in a folder of its own.

use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::databases::{judge, shop_with_an_archive};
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

#[test]
fn mysql_databases_are_made_for_each_worker_and_dropped() {
    let options = "--no-defaults --datadir=$PWD --user=$(id -un) --innodb-log-file-size=4M --innodb-flush-method=nosync";
    let script = format!(
        "mariadb-install-db {options} --skip-test-db && exec mariadbd {options} --skip-grant-tables --skip-networking --socket=$PWD/socket"
    );
    let server = Server::start("mariadb-server", &script);
    let sql = |sql: &str| {
        succeed(Command::new("mariadb").args(["--no-defaults", "-NS", &server.socket, "-e", sql]))
    };
    sql(
        "CREATE DATABASE shop_test; CREATE TABLE shop_test.mine AS SELECT 7 AS n; CREATE VIEW shop_test.seen AS SELECT n FROM shop_test.mine",
    );
    let settings = format!("adapter: mysql2, socket: '{}'", server.socket);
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
fn workers_take_turns_at_redis_and_no_mutant_touches_the_users_keys() {
    let server =
        Server::start("redis-server", "exec redis-server --port 0 --unixsocket socket --save ''");
    let redis = |words: &str| {
        succeed(Command::new("redis-cli").args(["-s", &server.socket]).args(words.split(' ')))
    };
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
