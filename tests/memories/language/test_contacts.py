import pytest

from memories.language.contacts import has_contact


@pytest.mark.parametrize(
    "contact",
    [
        "jo.lee@example.org",
        "<jo+news@mail.example.co.uk>,",
        "иван@пример.рф",
        "+1 555 010 0199",
        "+44 7700 900123",
        "(415) 555-0171",
        "415.555.0171",
        "020 7946 0958",
        "030 23125123",
        "06 12 34 56 78",
        "０９０－１２３４－５６７８",
    ],
)
def test_an_address_or_a_phone_number_is_a_contact(contact):
    assert has_contact(f"Ask at {contact} for the keys.")


@pytest.mark.parametrize(
    "other",
    [
        "2026-03-02",
        "2026-03-02 14:30",
        "2026-03-02 - 2026-03-09",
        "02.03.2026",
        "1990 - 2020",
        "09:00-17:00",
        "192.168.100.200",
        "100 000 000 euros",
        "ISBN 978-3-16-148410-0",
        "CVE-2024-123456",
        "550e8400-e29b-41d4-a716-446655440000",
        "claude-3-5-sonnet-20241022",
        "https://example.org/@docs/status/4155550171",
        "react@18.2.0",
        "@app.route",
    ],
)
def test_dates_amounts_and_codes_are_not(other):
    assert not has_contact(f"See {other} for the details.")
