<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\SignIn;

use Override;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\ListTable;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Auth\AgentConnection;
use SeluBridge\Auth\AgentConnections;
use SeluBridge\Support\Readable;
use SeluBridge\Support\Sql;

/**
 * The list of all users' connected agents.
 *
 * @extends ListTable<AgentConnection>
 */
final class ConnectionsTable extends ListTable {

	/** The id of the form that the rows' buttons submit. */
	public const FORM = 'selu-bridge-disconnect';

	public function __construct() {
		parent::__construct( 'connections' );
	}

	public function fill( string $search ): void {
		[ $condition, $values ] = AgentConnections::matching( $search );
		$this->paginate( (int) Sql::rows( "SELECT COUNT(*) AS total FROM {connections} WHERE {$condition}", ...$values )[0]['total'] );
		$this->items = AgentConnections::where( "{$condition} ORDER BY used_at DESC, id LIMIT %d, %d", ...[ ...$values, $this->offset(), $this->page_length() ] );
	}

	/**
	 * @return array<string, string>
	 */
	#[Override]
	public function get_columns(): array {
		return [
			'agent'      => esc_html__( 'Agent', 'selu-bridge' ),
			'user'       => esc_html__( 'User', 'selu-bridge' ),
			'created'    => esc_html__( 'Connected', 'selu-bridge' ),
			'used'       => esc_html__( 'Last used', 'selu-bridge' ),
			'disconnect' => esc_html__( 'Action', 'selu-bridge' ),
		];
	}

	#[Override]
	public function no_items(): void {
		echo esc_html( '' === Query::text( 's' ) ? __( 'Nobody has connected an agent.', 'selu-bridge' ) : __( 'No connected agent matches.', 'selu-bridge' ) );
	}

	/**
	 * @param AgentConnection $row
	 * @return array<string, string>
	 */
	#[Override]
	protected function cells( mixed $row ): array {
		$login = Readable::user( $row->user_id );
		$user  = get_userdata( $row->user_id );
		return [
			'agent'      => sprintf( '<strong id="agent-%s"><bdi>%s</bdi></strong>', esc_attr( $row->id ), esc_textarea( $row->label() ) ),
			'user'       => Fields::link( get_edit_user_link( $row->user_id ), $login ) . '<br>' . esc_textarea( false === $user ? '' : $user->user_email ),
			'created'    => esc_html( Labels::time( $row->created_at * 1000 ) ),
			'used'       => esc_html( Labels::time( $row->used_at * 1000 ) ),
			'disconnect' => sprintf( '<button class="button" form="%1$s" name="connection" value="%2$s" aria-describedby="agent-%2$s">%3$s</button>', esc_attr( self::FORM ), esc_attr( $row->id ), esc_html__( 'Disconnect', 'selu-bridge' ) ),
		];
	}
}
