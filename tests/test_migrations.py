from django.core.management import call_command


def test_the_migrations_describe_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert capsys.readouterr().out == "No changes detected\n"
