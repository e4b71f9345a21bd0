-- What 0.2.0 stored after three imports, an edit of Yawl, the undoing of the third import, and an update of all ratings.
INSERT INTO breakwater.imports (id, at, source, file, started_by, created, updated, deleted, finished, undone_from, undone_at) VALUES
	(1, '2027-01-02 03:03:21.705+00', 's', 'one.csv', 'app', 3, 0, 0, true, NULL, NULL),
	(2, '2027-01-02 03:03:24.113+00', 's', 'two.csv', 'app', 1, 1, 1, true, NULL, NULL),
	(3, '2027-01-02 03:03:26.375+00', 't', 'three.csv', 'app', 2, 0, 0, true, 7, '2027-01-02 03:03:28.815+00');
INSERT INTO breakwater.import_effects (id, import_id, effect, content) VALUES
	(1, 1, 'added category', '{"id": 1, "icon": null, "name": "Inns", "sort": 0, "import_key": "name:inns", "imported_values": null}'),
	(2, 2, 'added category', '{"id": 2, "icon": null, "name": "Pubs", "sort": 0, "import_key": "name:pubs", "imported_values": null}'),
	(3, 3, 'added category', '{"id": 3, "icon": null, "name": "Boats", "sort": 0, "import_key": "name:boats", "imported_values": null}'),
	(4, 3, 'added category', '{"id": 4, "icon": null, "name": "Sails", "sort": 0, "import_key": "name:sails", "imported_values": null}');
INSERT INTO breakwater.revisions (id, shop_id, at, import_id, kind, author, before, after) VALUES
	(1, 1, '2027-01-02 03:03:21.831+00', 1, 'CREATED', 's', NULL, NULL),
	(2, 2, '2027-01-02 03:03:21.831+00', 1, 'CREATED', 's', NULL, NULL),
	(3, 3, '2027-01-02 03:03:21.831+00', 1, 'CREATED', 's', NULL, NULL),
	(4, 2, '2027-01-02 03:03:24.194+00', 2, 'DELETED', 's', '{"id": 2, "area": null, "city": null, "name": "Bollard", "phone": "2", "hidden": false, "images": [], "rating": null, "region": null, "source": "s", "address": null, "country": null, "version": 1, "website": null, "currency": null, "latitude": null, "avg_price": null, "longitude": null, "time_zone": null, "attributes": null, "created_at": "2027-01-02T03:03:21.705+00:00", "open_hours": null, "sold_count": null, "updated_at": "2027-01-02T03:03:21.705+00:00", "external_id": "b", "postal_code": null, "category_ids": [1], "review_count": null, "imported_values": null}', NULL),
	(5, 4, '2027-01-02 03:03:24.21+00', 2, 'CREATED', 's', NULL, NULL),
	(6, 1, '2027-01-02 03:03:24.226+00', 2, 'UPDATED', 's', '{"phone": "1", "imported_values": null}', '{"phone": "10"}'),
	(7, 5, '2027-01-02 03:03:26.47+00', 3, 'CREATED', 't', NULL, NULL),
	(8, 6, '2027-01-02 03:03:26.47+00', 3, 'CREATED', 't', NULL, NULL),
	(9, 6, '2027-01-02 03:03:27.629+00', NULL, 'UPDATED', 'app', '{"city": null}', '{"city": "Hull"}'),
	(10, 5, '2027-01-02 03:03:28.855+00', NULL, 'DELETED', 'app', '{"id": 5, "area": null, "city": null, "name": "Xebec", "phone": null, "hidden": false, "images": [], "rating": null, "region": null, "source": "t", "address": null, "country": null, "version": 1, "website": null, "currency": null, "latitude": null, "avg_price": null, "longitude": null, "time_zone": null, "attributes": null, "created_at": "2027-01-02T03:03:26.375+00:00", "open_hours": null, "sold_count": null, "updated_at": "2027-01-02T03:03:26.375+00:00", "external_id": "x", "postal_code": null, "category_ids": [3], "review_count": null, "imported_values": null}', NULL),
	(11, 1, '2027-01-02 03:03:29.975+00', NULL, 'UPDATED', 'app', '{"rating": null}', '{"rating": 4}'),
	(12, 3, '2027-01-02 03:03:29.975+00', NULL, 'UPDATED', 'app', '{"rating": null}', '{"rating": 4}'),
	(13, 4, '2027-01-02 03:03:29.975+00', NULL, 'UPDATED', 'app', '{"rating": null}', '{"rating": 4}');
INSERT INTO public.categories (id, name, icon, sort, import_key, imported_values) VALUES
	(1, 'Inns', NULL, 0, 'name:inns', NULL),
	(2, 'Pubs', NULL, 0, 'name:pubs', NULL),
	(4, 'Sails', NULL, 0, 'name:sails', NULL);
INSERT INTO public.shops (id, name, category_ids, address, area, city, region, postal_code, country, latitude, longitude, phone, website, images, open_hours, avg_price, currency, rating, review_count, sold_count, attributes, source, external_id, version, created_at, updated_at, imported_values, time_zone, hidden) VALUES
	(6, 'Yawl', '{4}', NULL, NULL, 'Hull', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 't', 'y', 2, '2027-01-02 03:03:26.375+00', '2027-01-02 03:03:27.617+00', '{"city": null}', NULL, false),
	(1, 'Anchor', '{1}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '10', NULL, '{}', NULL, NULL, NULL, 4, NULL, NULL, NULL, 's', 'a', 3, '2027-01-02 03:03:21.705+00', '2027-01-02 03:03:29.964+00', '{"rating": null}', NULL, false),
	(3, 'Capstan', '{1}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '3', NULL, '{}', NULL, NULL, NULL, 4, NULL, NULL, NULL, 's', 'c', 2, '2027-01-02 03:03:21.705+00', '2027-01-02 03:03:29.969+00', '{"rating": null}', NULL, false),
	(4, 'Drift', '{2}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '4', NULL, '{}', NULL, NULL, NULL, 4, NULL, NULL, NULL, 's', 'd', 2, '2027-01-02 03:03:24.113+00', '2027-01-02 03:03:29.969+00', '{"rating": null}', NULL, false);
SELECT pg_catalog.setval('breakwater.import_effects_id_seq', 4, true);
SELECT pg_catalog.setval('breakwater.imports_id_seq', 3, true);
SELECT pg_catalog.setval('breakwater.revisions_id_seq', 13, true);
SELECT pg_catalog.setval('public.categories_id_seq', 4, true);
SELECT pg_catalog.setval('public.shops_id_seq', 6, true);
