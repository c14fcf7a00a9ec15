# Two sections, 24 articles, four authors and five users.
from datetime import date, timedelta
from itertools import product

from django.contrib.auth.models import Group, User

from home.models import Article, Author, HomePage, Section

User.objects.create_superuser("admin", "admin@example.com", "a-password-for-tests")
for first, last in [("Ada", "Lind"), ("Tom", "Berg"), ("Tom", "Okafor"), ("Mei", "Sato")]:
    Author.objects.create(name=f"{first} {last}")
    name = f"{first[0]}{last}".lower()
    user = User.objects.create_user(name, f"{name}@example.com", first_name=first, last_name=last)
    user.groups.add(Group.objects.get(name="Editors"))


def publish(parent, page):
    parent.add_child(instance=page).save_revision().publish()
    return page


home = HomePage.objects.get()
news = publish(home, Section(title="News"))
publish(home, Section(title="Archive"))
seasons = ["Spring", "Summer", "Autumn", "Winter"]
topics = ["book sale", "opening hours", "reading club", "story time", "film night", "repair cafe"]
for index, (season, topic) in enumerate(product(seasons, topics)):
    day = date(2030, 3, 1) + timedelta(days=14 * index)
    body = f"<p>All about the {topic}.</p>"
    publish(news, Article(title=f"{season} {topic}", date=day, audience="Everyone", body=body))
