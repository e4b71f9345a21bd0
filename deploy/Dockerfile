# From the project's root: docker build -f deploy/Dockerfile -t breakwater .
FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json schema.graphql ./
COPY data data
COPY drizzle drizzle
COPY src src
COPY pages pages
COPY packages packages
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-slim
WORKDIR /app
COPY --from=build /app .
ENV NODE_ENV=production HOST=0.0.0.0
USER node
EXPOSE 4000
HEALTHCHECK --interval=5s --start-period=120s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT || 4000}/readyz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["dist/cli/main.js"]
CMD ["serve"]
