ALTER TABLE "shops" ADD COLUMN "time_zone" text;--> statement-breakpoint
ALTER TABLE "shops" ADD COLUMN "hidden" boolean DEFAULT false NOT NULL;