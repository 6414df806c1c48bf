"""Makes the Ruby projects that ruby.py measures. `main` holds each one before its change."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from string import Template

from releases import git

SHOP = Path(__file__).resolve().parent.parent / "examples/rails-shop"

# Each gem's version, the file that its change adds, and tests that need the network or an old Ruby.
GEMS = {
    "liquid": (
        "4.0.3",
        "lib/liquid/standardfilters.rb",
        ["drop_test.rb", "parse_tree_visitor_test.rb", "context_unit_test.rb"],
    ),
    "addressable": (
        "2.7.0",
        "lib/addressable/template.rb",
        ["net_http_compat_spec.rb", "rack_mount_compat_spec.rb"],
    ),
}

RESOURCES = 100
TESTS_OF_A_KIND = 25

MODEL = Template("""class $Name < ApplicationRecord
  belongs_to :order
  validates :label, presence: true
end
""")
CONTROLLER = Template("""class ${Name}sController < ActionController::API
  def index
    render json: $Name.where(order_id: params[:order_id]).order(:id)
  end

  def create
    record = $Name.create(params.permit(:order_id, :label, :cents))
    render json: record, status: record.persisted? ? :created : :unprocessable_entity
  end
end
""")
MODEL_TEST = Template("""  test 'an order sums its $number' do
    order = Order.create!(customer: 'cy$number@example.com')
    10.times { |i| $Name.create!(order: order, label: "Part #{i}", cents: $number) }
    assert_equal 10 * $number, $Name.where(order: order).sum(:cents)
  end
""")
REQUEST_TEST = Template("""  test 'what is posted is listed $number' do
    order = Order.create!(customer: 'cy$number@example.com')
    3.times { post '/${name}s', params: { order_id: order.id, label: 'Part', cents: $number } }
    get '/${name}s', params: { order_id: order.id }
    assert_equal [$number] * 3, response.parsed_body.pluck('cents')
  end
""")

CHANGE = """
  def discount(quantity)
    return 0 if quantity < 10

    rate = quantity >= 100 ? 20 : 5
    cents * quantity * rate / 100
  end

  def charge(quantity)
    (cents * quantity) - discount(quantity)
  end

  def gift?
    cents.zero? && label.start_with?('Gift')
  end

  def reprice(amount)
    update!(cents: amount)
  end

"""
LOOSE_CHECKS = [
    "assert_equal 900, part(100).charge(9)",
    "assert_equal 1900, part(100).charge(20)",
    "assert part(0, 'Gift box').gift?",
    "assert_equal 7, part(100).tap { _1.reprice(7) }.reload.cents",
]
TIGHT_CHECKS = [
    "assert_equal 950, part(100).charge(10)",
    "assert_equal 9405, part(100).charge(99)",
    "assert_equal 8000, part(100).charge(100)",
    "assert_not part(1, 'Gift box').gift?",
    "assert_not part(0).gift?",
    "assert_raises(ActiveRecord::RecordInvalid) { part(1).tap { _1.label = '' }.reprice(2) }",
]


def start(repository: Path) -> None:
    git(repository, "init", "-qb", "main")
    git(repository, "add", "--all")
    git(repository, "commit", "-qm", "Before the change")
    git(repository, "checkout", "-qb", "change")


def bundle(project: Path, env: dict[str, str]) -> None:
    command = ["ruby", "-rbundler/setup", "-e", ""]
    subprocess.run(command, cwd=project, env=os.environ | env, check=True, capture_output=True)


def gem(name: str, project: Path) -> Path:
    """From conda-forge, whose packages of these gems hold their tests."""
    version, changed, unwanted = GEMS[name]
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "prefix")
        create = ["micromamba", "create", "-qy", "--no-deps", "-c", "conda-forge", "-p"]
        subprocess.run([*create, prefix, f"rb-{name}={version}"], check=True, capture_output=True)
        shutil.copytree(next(prefix.glob(f"lib/ruby/gems/*/gems/{name}-{version}")), project)
    for path in [project / "Gemfile", *(p for test in unwanted for p in project.rglob(test))]:
        path.unlink(missing_ok=True)
    if name == "addressable":
        gems = ["rspec", "rspec-its", "simplecov", "public_suffix"]
        (project / "Gemfile").write_text("".join(f"gem '{gem}'\n" for gem in gems))
        bundle(project, {})
    added = (project / changed).read_bytes()
    (project / changed).unlink()
    start(project)
    (project / changed).write_bytes(added)
    return project


def modernize(name: str, project: Path) -> dict[str, str]:
    """Fits a gem to Ruby 3.4 with no gems installed, and gives the variables that it needs."""
    if name == "liquid":
        with (project / "test/test_helper.rb").open("a") as helper:
            helper.write("class Object\n  def untaint = self\n  def tainted? = false\nend\n")
        return {}
    for file in ("Gemfile", "Gemfile.lock"):
        (project / file).unlink()
    (project / "spec/spec_helper.rb").write_text("require 'rspec/its'\n")
    features = "rspec/core rspec/support rspec/expectations rspec/mocks rspec/its diff/lcs"
    script = 'puts ARGV.map { |f| Gem.find_latest_files("#{f}.rb")[0].delete_suffix("/#{f}.rb") }'
    command = ["ruby", "-e", script, *features.split(), "public_suffix"]
    found = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return {"RUBYLIB": ":".join(dict.fromkeys(found.splitlines()))}


def shop(project: Path, env: dict[str, str]) -> Path:
    shutil.copytree(SHOP, project)
    bundle(project, env)
    return project


def small(project: Path, first_step: str, methods: int = 8) -> Path:
    """Methods with a test each, which does something else before it checks."""
    library = [f"def fee{n}(size) = size > 20 ? size * 3 : size + 5\n" for n in range(methods)]
    tests = [
        f"def test_{n} = ({first_step}; assert_equal [90, 6], [fee{n}(30), fee{n}(1)])\n"
        for n in range(methods)
    ]
    head = "require 'minitest/autorun'\nrequire 'fees'\nclass FeesTest < Minitest::Test\n"
    for path, lines in [("lib/fees.rb", library), ("test/fees_test.rb", [head, *tests, "end\n"])]:
        (project / path).parent.mkdir(parents=True)
        (project / path).write_text("".join(lines))
    return project


def large_app(project: Path) -> Path:
    """The shop with a hundred more resources, each with 25 model tests and 25 request tests."""
    shop(project, {})
    tables, routes = "", ""
    for name in (f"part{index}" for index in range(RESOURCES)):
        names = {"name": name, "Name": name.capitalize()}
        tables += f"  create_table('{name}s', force: :cascade) do |t|\n    t.integer 'order_id'\n"
        tables += "    t.string 'label'\n    t.integer 'cents'\n  end\n"
        routes += f"  resources :{name}s, only: %i[index create]\n"
        (project / f"app/models/{name}.rb").write_text(MODEL.substitute(names))
        controller = project / f"app/controllers/{name}s_controller.rb"
        controller.write_text(CONTROLLER.substitute(names))
        for path, parent, test in [
            (f"models/{name}", "ActiveSupport::TestCase", MODEL_TEST),
            (f"controllers/{name}s_controller", "ActionDispatch::IntegrationTest", REQUEST_TEST),
        ]:
            title = Path(path).name.title().replace("_", "").replace("SController", "sController")
            body = "".join(test.substitute(names, number=n) for n in range(TESTS_OF_A_KIND))
            text = f"require 'test_helper'\nclass {title}Test < {parent}\n{body}end\n"
            (project / f"test/{path}_test.rb").write_text(text)
    extend(project / "db/schema.rb", tables)
    extend(project / "config/routes.rb", routes)
    start(project)
    return project


def change_large_app(project: Path, well_tested: bool) -> None:
    """Adds twenty lines to one model, with tests."""
    git(project, "checkout", "-q", "--", ".")
    extend(project / "app/models/part50.rb", CHANGE)
    checks = LOOSE_CHECKS + TIGHT_CHECKS * well_tested
    tests = "".join(f"  test('change {n}') {{ {check} }}\n" for n, check in enumerate(checks))
    maker = "Part50.create!(order: orders(:small), label: label, cents: cents)"
    maker = f"  def part(cents, label = 'Part') = {maker}\n"
    extend(project / "test/models/part50_test.rb", maker + tests)


def extend(file: Path, lines: str) -> None:
    """Adds lines before the file's last `end`."""
    file.write_text(file.read_text().removesuffix("end\n") + lines + "end\n")
